// What libFuzzer calls. It leaves arguments with two dashes to us: `--target=NAME` is required, and
// `--seeds=FOLDER` puts the target's seeds there first.
#include "tests/fuzz/Mutator.h"
#include "tests/fuzz/Target.h"

#include <fstream>
#include <span>

using namespace lloydscope::fuzz;

namespace {

const Target* chosen = nullptr;

std::string argumentAfter(std::string_view start, std::span<char*> arguments) {
    for (const std::string_view argument : arguments) {
        if (argument.starts_with(start))
            return std::string(argument.substr(start.size()));
    }
    return {};
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(const int* count, char*** values) {
    const std::span arguments(*values, *count);
    chosen = &targetCalled(argumentAfter("--target=", arguments));
    if (const std::string folder = argumentAfter("--seeds=", arguments); !folder.empty()) {
        int number = 0;
        for (const std::string& seed : chosen->seeds())
            std::ofstream(folder + "/seed-" + std::to_string(++number), std::ios::binary) << seed;
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    capMemory();
    chosen->run({data, size});
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                    unsigned choice) {
    static const Mutator mutator(chosen->seeds());
    if (choice % 2 == 0 || chosen->isBinary)
        return LLVMFuzzerMutate(data, size, room);
    return mutator.mutated({data, size}, choice).copy(data, room);
}
}
// NOLINTEND(readability-identifier-naming)
