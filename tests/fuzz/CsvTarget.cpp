#include "tests/fuzz/ReadEverything.h"
#include "tests/fuzz/Target.h"

namespace lloydscope::fuzz {
namespace {

std::string asUtf16(std::string_view ascii) {
    std::string wide = "\xFF\xFE";
    for (const char letter : ascii)
        wide += {letter, '\0'};
    return wide;
}

std::string spectra() {
    std::string names = "sample,weight";
    std::string row = "a,1.5";
    for (int band = 0; band < 17; ++band) {
        names += ',' + std::to_string(400 + 5 * band) + " nm";
        row += ",0." + std::to_string(band);
    }
    return names + '\n' + row + '\n' + row + '\n';
}

std::vector<std::string> seeds() {
    return {
        "1,2\n3,4\n5,6",
        "\xEF\xBB\xBFname,x,y\r\n\"a, \"\"b\"\"\",1e3,NA\r\n\"two\nlines\",-2.5,\r\nc,inf,7\r\n",
        "sep=;\nOrt;H\u00f6he;Anteil\nK\u00f6ln;1.234,5;12 %\nBonn;7,25;3 %\nSumme;1.241,75;15 %\n",
        "A title\n\n# a comment\nt\tv\tok\ns\tm/s\t\n0\t1.5\tTRUE\nt\tv\tok\n1\t#N/A\tFALSE\n",
        "  x   y\n  1.0D+02  2\n  3  4\nend of data\n",
        "x|y\rr1|1|2\rr2|3|4\r",
        ",id,price,day\n0,9007199254740993,\"$1,200.50\",2020-01-02\n1,007,(3.00),2020-01-03\n",
        "# x y\n1 2\n3 nan\n",
        asUtf16("a\tb\r\n1\t2\r\n3\t4\r\n"),
        spectra(),
    };
}

bool run(std::string_view input) {
    return readEverything(inputFile(input));
}

} // namespace

constinit const Target csv{"csv", run, seeds};

} // namespace lloydscope::fuzz
