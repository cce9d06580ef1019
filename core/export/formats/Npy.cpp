#include "core/export/Formats.h"
#include "core/export/RawBytes.h"

namespace lloydscope::formats {

void writeNpy(ExportJob& job) {
    using namespace std::string_view_literals;
    const std::vector<std::int32_t>& labels = job.labels();
    // Version 1.0, with a header padded so that the values start at byte 128.
    constexpr std::string_view magic = "\x93NUMPY\x01\x00"sv;
    static constexpr std::uint16_t headerBytes = 128 - magic.size() - sizeof(std::uint16_t);
    std::string header = "{'descr': '<i4', 'fortran_order': False, 'shape': (" +
                         std::to_string(labels.size()) + ",), }";
    header.resize(headerBytes, ' ');
    header.back() = '\n';
    streamAtomically(job.request().file, job.info().source, [&](const ByteSink& append) {
        append(magic);
        append(rawBytes(std::span(&headerBytes, 1)));
        append(header);
        appendValues(append, std::ssize(labels), job.monitor(),
                     [&](std::int64_t row) { return labels[row]; });
    });
}

} // namespace lloydscope::formats
