#include "core/analysis/SourceRows.h"

namespace lloydscope {

std::vector<std::int64_t> sourceRowsOf(const RowSet& rows, const DatasetInfo& info) {
    std::vector<std::int64_t> found;
    found.reserve(rows.count());
    std::int64_t gaps = 0;
    rows.forEach([&](std::int64_t row) {
        while (gaps < std::ssize(info.rowsLeftOut) && info.rowsLeftOut[gaps] <= row + gaps)
            ++gaps;
        found.push_back(row + gaps);
    });
    return found;
}

} // namespace lloydscope
