#include "core/export/Formats.h"
#include "core/export/RawBytes.h"

namespace lloydscope::formats {

std::string npyHeader(std::int64_t rows) {
    using namespace std::string_view_literals;
    // Version 1.0, with a header padded so that the values start at byte 128.
    constexpr std::string_view magic = "\x93NUMPY\x01\x00"sv;
    static constexpr std::uint16_t headerBytes = 128 - magic.size() - sizeof(std::uint16_t);
    std::string header =
        "{'descr': '<i4', 'fortran_order': False, 'shape': (" + std::to_string(rows) + ",), }";
    header.resize(headerBytes, ' ');
    header.back() = '\n';
    return std::string(magic).append(rawBytes(std::span(&headerBytes, 1))) + header;
}

void writeNpy(ExportJob& job) {
    const std::vector<std::int32_t>& labels = job.labels();
    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        append(npyHeader(std::ssize(labels)));
        appendValues(append, std::ssize(labels), job.monitor(),
                     [&](std::int64_t row) { return labels[row]; });
    });
}

} // namespace lloydscope::formats
