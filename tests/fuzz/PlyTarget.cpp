#include "tests/fuzz/ReadEverything.h"
#include "tests/fuzz/Target.h"

// An input is a file after its first line.
namespace lloydscope::fuzz {
namespace {

std::vector<std::string> seeds() {
    const std::string vertices =
        "element vertex 3\nproperty float x\nproperty double y\nproperty uchar red\n";
    const std::string list = "property list uchar int items\n";
    const std::string faces = "element face 2\n" + list;
    const std::string bytes = "end_header\n" + std::string(128, '\1');
    return {
        "format ascii 1.0\ncomment a\n" + vertices + faces +
            "end_header\n1 2.5 3\n-4 5e3 6\n\nnan +8 9\r\n3 0 1 2\n0\n",
        "format ascii 1.0\n" + faces + vertices + list +
            "end_header\n1 7\n0\n1 2 3 0\n4 5 6 2 7 8\n7 8 9 1 1",
        "format binary_little_endian 1.0\n" + vertices + "property int64 id\n" + faces + bytes,
        "format binary_big_endian 1.0\n" + faces + vertices + list + "property short Z\n" + bytes,
    };
}

bool run(std::string_view input) {
    return readEverything(inputFile("ply\n" + std::string(input)));
}

} // namespace

constinit const Target ply{"ply", run, seeds};

} // namespace lloydscope::fuzz
