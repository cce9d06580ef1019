#include "tests/fuzz/ReadEverything.h"
#include "tests/fuzz/Target.h"

#include <filesystem>
#include <fstream>

// An input is a header after its first line. The data file is always the same 192 bytes.
namespace lloydscope::fuzz {
namespace {

std::vector<std::string> seeds() {
    return {
        "samples = 4\nlines = 3\nbands = 4\ndata type = 4\ninterleave = bsq\nbyte order = 1\n"
        "wavelength units = Nanometers\nwavelength = {\n400, 500.5,\n600, 7e2}\nbbl = {1, 0, 1, "
        "1}\n",
        "description = {a = b}\n; c\nsamples = 8\nlines = 5\nbands = 2\ndata type = 2\n"
        "interleave = bil\nheader offset = 32\ndata ignore value = 0\nband names = {Red, b}\n",
        "samples = 7\nlines = 2\nbands = 3\ndata type = 1\ninterleave = bip\n"
        "data ignore value = 3\nmajor frame offsets = {0, 0}\nfile compression = 0\n",
        "file type = ENVI Spectral Library\nsamples = 3\nlines = 8\nbands = 1\ndata type = 14\n"
        "data ignore value = -9999\n",
    };
}

bool run(std::string_view input) {
    const std::string header = inputFile("ENVI\n" + std::string(input));
    const std::string data = header + ".img";
    std::string samples(192, '\0');
    for (std::size_t place = 0; place < samples.size(); place += 3)
        samples[place] = char(place);
    expect((std::ofstream(data, std::ios::binary) << samples).good());
    const bool isRead = readEverything(header);
    std::filesystem::remove(data);
    return isRead;
}

} // namespace

constinit const Target envi{"envi", run, seeds};

} // namespace lloydscope::fuzz
