// lloydscope-fuzz-replay TARGET [FILE...] runs a target without libFuzzer: on the files, or else on
// its seeds, which must be read, and on a fixed series of their mutations.
#include "tests/fuzz/Mutator.h"
#include "tests/fuzz/Target.h"

#include <iostream>

using namespace lloydscope::fuzz;

namespace {

constexpr std::uint32_t mutations = 500;

int replaySeeds(const Target& target) {
    const std::vector<std::string> seeds = target.seeds();
    int refused = 0;
    for (const std::string& seed : seeds) {
        if (!target.run(seed)) {
            std::cerr << "This seed is refused:\n" << seed << '\n';
            ++refused;
        }
    }
    const Mutator mutator(seeds);
    for (std::uint32_t choice = 0; choice < mutations; ++choice) {
        const std::string& seed = seeds[choice % seeds.size()];
        target.run(target.isBinary ? withChangedBytes(seed, choice)
                                   : mutator.mutated(seed, choice));
    }
    return refused > 0 ? 1 : 0;
}

} // namespace

// An exception that escapes is a finding, and ends the program with its name.
int main(int count, char** arguments) { // NOLINT(bugprone-exception-escape)
    const Target& target = targetCalled(count > 1 ? arguments[1] : "");
    if (count == 2)
        return replaySeeds(target);
    for (int index = 2; index < count; ++index) {
        const bool isRead = target.run(contentOf(arguments[index]));
        std::cout << arguments[index] << (isRead ? ": read\n" : ": refused\n");
    }
    return 0;
}
