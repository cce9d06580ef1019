#include "core/prepare/ZeroRows.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"

#include <algorithm>

namespace lloydscope::prepare {

bool isZeroRow(std::span<const float> values) {
    return std::ranges::all_of(values, [](float value) { return value == 0; });
}

void dropZeroRows(Dataset& dataset, const Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    HostMatrix& matrix = dataset.matrix;
    std::vector<float>& totals = dataset.rowTotals;
    std::vector<std::int64_t> zeroRows;
    std::int64_t kept = 0;
    for (std::int64_t row = 0; row < matrix.rows(); ++row) {
        monitor.throwIfCancelled();
        const std::span<const float> values(matrix.row(row), info.columns());
        if (isZeroRow(values)) {
            zeroRows.push_back(info.sourceRow(row));
            continue;
        }
        if (kept != row)
            std::ranges::copy(values, matrix.row(kept));
        if (!totals.empty())
            totals[kept] = totals[row];
        ++kept;
    }
    matrix.truncate(kept);
    totals.resize(std::min<std::size_t>(totals.size(), kept));
    leaveOutZeroRows(info, zeroRows);
}

void leaveOutZeroRows(DatasetInfo& info, std::span<const std::int64_t> zeroRows) {
    if (zeroRows.empty())
        return;
    if (std::ssize(zeroRows) == info.rows()) {
        throw Error(
            "Every row of " + info.source.title() +
            " is all zeros once prepared, and so has no direction. Use --metric euclidean.");
    }
    std::vector<std::int64_t>& leftOut = info.rowsLeftOut;
    const auto added = leftOut.insert(leftOut.end(), zeroRows.begin(), zeroRows.end());
    std::inplace_merge(leftOut.begin(), added, leftOut.end());
    info.warnings.push_back(
        formatText("Left out, with the label -1: {} of zeros, which the cosine cannot compare.",
                   formatCount(std::ssize(zeroRows), "row")));
}

} // namespace lloydscope::prepare
