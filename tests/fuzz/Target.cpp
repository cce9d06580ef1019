#include "tests/fuzz/Target.h"

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace lloydscope::fuzz {
namespace {

namespace fs = std::filesystem;

struct TemporaryFile {
    fs::path path = fs::temp_directory_path() / ("lloydscope-fuzz-" + std::to_string(getpid()));
    ~TemporaryFile() { unlink(path.c_str()); }
};

} // namespace

const Target& targetCalled(std::string_view name) {
    for (const Target* target : targets) {
        if (target->name == name)
            return *target;
    }
    std::cerr << "There is no fuzz target '" << name << "'.\n";
    std::exit(2);
}

void expect(bool condition, std::source_location place) {
    if (!condition) {
        std::cerr << "Expectation failed at " << place.file_name() << ':' << place.line() << '\n';
        std::abort();
    }
}

std::string inputFile(std::string_view bytes) {
    static const TemporaryFile file;
    fs::remove(file.path); // ext4 flushes a file that is truncated and written again.
    expect((std::ofstream(file.path, std::ios::binary) << bytes).good());
    return file.path;
}

std::string contentOf(const std::string& file) {
    std::string bytes(fs::file_size(file), '\0');
    expect(std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)).good());
    return bytes;
}

void capMemory() {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    rlimit limit{};
    expect(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = std::min(limit.rlim_max, pages * sysconf(_SC_PAGESIZE) + (1 << 30));
    expect(setrlimit(RLIMIT_AS, &limit) == 0);
}

} // namespace lloydscope::fuzz
