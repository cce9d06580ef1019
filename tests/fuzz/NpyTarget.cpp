#include "tests/fuzz/ReadEverything.h"
#include "tests/fuzz/Target.h"

#include <algorithm>

// An input is the format's version in one byte, the header as a line, and the values. The header's
// length is filled in, so that it may change. Version 0 stands for a file that follows as it is.
namespace lloydscope::fuzz {
namespace {

std::string seed(char version, const std::string& type, const std::string& shape,
                 const std::string& isFortran = "False") {
    std::string input = version + ("{'descr': " + type + ", 'fortran_order': " + isFortran +
                                   ", 'shape': " + shape + ", }\n");
    for (int word = 0; word < 48; ++word)
        input += {char('A' + word), '\0', '\0', '\0'};
    return input;
}

std::vector<std::string> seeds() {
    return {
        seed(1, "'<f4'", "(4, 3)"),
        seed(1, "'>f8'", "(2, 3, 2)", "True"),
        seed(2, "'|b1'", "(5L,)"),
        seed(1, "'<f2'", "(2, 2, 2, 2)"),
        seed(1, "'<f16'", "(3, 2)"),
        seed(1, "'>i8'", "(3, 2)", "True"),
        seed(3, "[('n\xC3\xA4me', '<U2'), ('x', '<u4', (2,)), ('', '|V4'), ('s', '|S4')]", "(3,)"),
        seed(1,
             "[(('title', 'p'), [('a', '<i2'), (\"b\\n\\xe4\\u20ac\", '>u2')], (2, 1)), "
             "('t', '<M8[ns]'), ('c', '<c8')]",
             "(2, 2)"),
    };
}

bool run(std::string_view input) {
    std::string file = "\x93NUMPY";
    const char version = input.empty() ? '\0' : input[0];
    input.remove_prefix(input.empty() ? 0 : 1);
    if (version != 0) {
        const std::size_t length = std::min(input.find('\n'), input.size() - 1) + 1;
        file += {version, '\0', char(length), char(length >> 8)};
        file.append(version == 1 ? 0 : 2, '\0');
    }
    return readEverything(inputFile(file.append(input)));
}

} // namespace

constinit const Target npy{"npy", run, seeds};

} // namespace lloydscope::fuzz
