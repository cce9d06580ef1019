#include "tests/fuzz/ReadEverything.h"
#include "tests/fuzz/Target.h"

#include <zlib.h>

#include <filesystem>
#include <set>

// An input is a whole file, and the seeds are those that seeds/write.py has made.
namespace lloydscope::fuzz {
namespace {

/// The files whose names begin with the target's.
template <const Target& Owner>
std::vector<std::string> seedsOf() {
    const std::filesystem::directory_iterator folder(SEED_FOLDER);
    std::vector<std::string> seeds;
    for (const auto& file : std::set<std::filesystem::path>(begin(folder), end(folder))) {
        if (file.filename().string().starts_with(Owner.name))
            seeds.push_back(contentOf(file));
    }
    return seeds;
}

bool runFile(std::string_view input) {
    return readEverything(inputFile(input));
}

/// Mends a PNG file's checksums, which would otherwise turn nearly every change away.
bool runPicture(std::string_view input) {
    std::string file(input);
    auto* bytes = reinterpret_cast<Bytef*>(file.data());
    for (std::size_t chunk = 8; file.starts_with("\x89PNG") && chunk + 12 <= file.size();) {
        const std::size_t length = bytes[chunk + 2] << 8 | bytes[chunk + 3];
        if (chunk + length + 12 > file.size())
            break;
        const uLong sum = crc32(0, bytes + chunk + 4, length + 4);
        chunk += length + 12;
        for (int place = 0; place < 4; ++place)
            bytes[chunk - 1 - place] = Bytef(sum >> 8 * place);
    }
    return runFile(file);
}

} // namespace

constinit const Target picture{"picture", runPicture, seedsOf<picture>, true};
constinit const Target tiff{"tiff", runFile, seedsOf<tiff>, true};
constinit const Target classic{"classic", runFile, seedsOf<classic>, true};

} // namespace lloydscope::fuzz
