#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/matrix/BatchPass.h"
#include "core/matrix/ColumnMoments.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/RowFilter.h"
#include "core/prepare/Selection.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::prepare {
namespace {

constexpr std::int32_t filtered = -1;
constexpr std::string_view fillRemedy =
    "Fill the gaps with their column's mean ⟦option missing mean⟧";

/// A sentence to follow one about gaps, where some of them may be fill values.
const char* fillHint(const DatasetInfo& info) {
    return info.source.hasFill && !info.source.keepsFill
               ? " The dataset's fill value and parts never written are gaps too; to take them as "
                 "values, keep the fill ⟦option missing keep-fill⟧."
               : "";
}

struct Gaps {
    /// Per source row: how many gaps it has, or `filtered`; and its total.
    Buffer<std::int32_t> rowGaps;
    std::vector<double> totals;
    /// Per chosen column, in the rows that are not filtered.
    std::vector<std::int64_t> columnGaps;
    /// Empty unless gaps are to be filled.
    std::vector<double> means;
};

/// Only a process on its own can find means or totals.
Gaps findGaps(RowSource& source, std::span<const std::int32_t> columns, const RowFilter& filter,
              bool needsMeans, bool needsTotals, DeviceSource* device, Communicator& ranks,
              Monitor& monitor) {
    const SourceInfo& info = source.info();
    requireMemory((needsTotals ? 20.0 : 8.0) * double(info.rows) + 100.0 * info.columns,
                  "Reading " + info.title());
    Gaps found;
    const RowRange own = ranks.ownShare(info.rows);
    found.rowGaps.resize(own.size());
    found.totals.resize(needsTotals ? own.size() : 0);
    found.columnGaps.resize(columns.size());
    const DeviceStep pick = [&](DeviceBatch& batch) { batch.pick(columns); };
    if (device != nullptr && !needsMeans &&
        device->addUpRows({.rows = own, .steps = {pick}}, found.totals, monitor)) {
        for (std::int64_t row = 0; row < own.size(); ++row)
            found.rowGaps[row] = filter.keeps(row, found.totals[row]) ? 0 : filtered;
        return found;
    }
    ColumnMoments moments(std::vector<double>(needsMeans ? columns.size() : 0));

    BatchPass pass{.rows = own, .columns = columns};
    pass.work = [&](RowBatch& batch) {
        const bool isClean = kernels().areFinite(batch.values.data(), std::ssize(batch.values));
        const auto isGap = [](double value) { return !std::isfinite(value); };
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            const std::int64_t at = batch.first + row;
            const double total = batch.total(row);
            if (needsTotals)
                found.totals[at] = total;
            found.rowGaps[at] =
                isClean ? 0 : std::int32_t(std::ranges::count_if(batch.row(row), isGap));
            if (!filter.keeps(own.first + at, total))
                found.rowGaps[at] = filtered;
        }
    };
    pass.collect = [&](RowBatch& batch) {
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            const std::int32_t gaps = found.rowGaps[batch.first + row];
            if (needsMeans && gaps != filtered)
                moments.add(batch, row);
            if (gaps > 0)
                batch.forEach(row, [&](int column, double value) {
                    found.columnGaps[column] += int(!std::isfinite(value));
                });
        }
    };
    readBatches(source, pass, monitor);
    found.rowGaps = ranks.join(std::move(found.rowGaps));
    ranks.addUp(found.columnGaps);
    for (int column = 0; needsMeans && column < std::ssize(columns); ++column)
        found.means.push_back(moments.mean(column));
    return found;
}

/// Drops the columns in which all `rows` are gaps, and returns their number.
int dropEmptyColumns(DatasetInfo& info, Gaps& found, std::int64_t rows) {
    std::vector<std::int32_t>& columns = info.preparation.columns;
    std::vector<std::string> names;
    std::size_t kept = 0;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        if (found.columnGaps[index] == rows) {
            names.push_back(info.source.columnName(columns[index]));
            continue;
        }
        if (!found.means.empty())
            info.preparation.fill.push_back(found.means[index]);
        found.columnGaps[kept] = found.columnGaps[index];
        columns[kept++] = columns[index];
    }
    columns.resize(kept);
    found.columnGaps.resize(kept);
    const char* among = info.rowsFiltered > 0 ? " in the rows chosen" : "";
    if (columns.empty()) {
        throw Error(formatText("{} holds no value{}, only NaN, Inf or its fill value. Choose other "
                               "columns or another dataset.{}",
                               info.source.title(), among, fillHint(info)));
    }
    if (!names.empty()) {
        const bool isOne = names.size() == 1;
        info.warnings.push_back(formatText("{} {} no value{} and {} left out: {}.{}",
                                           formatCount(std::ssize(names), "column"),
                                           isOne ? "has" : "have", among, isOne ? "is" : "are",
                                           formatList(names), fillHint(info)));
    }
    return int(names.size());
}

/// Those with the most gaps come first.
std::string columnsWithGaps(const DatasetInfo& info, const Gaps& found) {
    std::vector<std::pair<std::int64_t, std::int32_t>> ranked;
    for (std::size_t index = 0; index < found.columnGaps.size(); ++index) {
        if (found.columnGaps[index] > 0)
            ranked.emplace_back(-found.columnGaps[index], info.preparation.columns[index]);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> names(ranked.size());
    std::ranges::transform(ranked, names.begin(),
                           [&](const auto& entry) { return info.source.columnName(entry.second); });
    return formatList(names);
}

} // namespace

RowTotals chooseRows(RowSource& source, DatasetInfo& info, const LoadMode& mode, Monitor& monitor) {
    const Recipe& recipe = info.recipe;
    const bool fits = mode.fits;
    const bool needsMeans = fits && recipe.missing == "mean";
    Communicator alone;
    Communicator& ranks = needsMeans ? alone : mode.ranks;
    const std::string title = info.source.title();
    RowFilter filter(recipe.where, info.source, recipe.within);
    const double filterShare = recipe.where.empty() ? 0 : 0.3;
    Monitor filtering(monitor, 0, filterShare);
    Monitor looking(monitor, filterShare, 1 - filterShare);
    const std::vector<std::string> notes = filter.read(source, ranks, filtering);
    info.warnings.insert(info.warnings.end(), notes.begin(), notes.end());
    Gaps found = findGaps(source, info.preparation.columns, filter, needsMeans, mode.holds,
                          mode.device, ranks, looking);

    info.rowsFiltered = std::ranges::count(found.rowGaps, filtered);
    if (info.rowsFiltered == info.source.rows) {
        throw Error(formatText("No row of {} meets the condition {}. {}",
                               recipe.within ? recipe.within.title : title, recipe.where,
                               notes.empty() ? "Change it ⟦option where⟧." : notes.front()));
    }
    const int emptyColumns =
        fits ? dropEmptyColumns(info, found, info.source.rows - info.rowsFiltered) : 0;

    const char* again =
        fits ? "" : " The saved run decides that, so cluster its data again in that way.";
    const bool fills = !info.preparation.fill.empty();
    std::int64_t kept = 0;
    std::int64_t filled = 0;
    for (std::int64_t row = 0; row < info.source.rows; ++row) {
        const std::int32_t gaps = found.rowGaps[row];
        if (gaps > emptyColumns && recipe.missing == "error") {
            throw Error(formatText(
                "{} holds NaN, Inf or a fill value, first in row {}. The gaps are in {}. {}, or "
                "leave their rows out ⟦option missing drop⟧.{}{}",
                title, row, columnsWithGaps(info, found), fillRemedy, fillHint(info), again));
        }
        if (gaps == filtered || (gaps > emptyColumns && !fills)) {
            info.rowsLeftOut.push_back(row);
        } else {
            if (mode.holds)
                found.totals[kept] = found.totals[row];
            ++kept;
            filled += gaps - emptyColumns;
        }
    }
    if (kept == 0) {
        throw Error(formatText(
            "Every row of {}{} holds NaN, Inf or a fill value, so none can be clustered. {}, or "
            "leave out the columns that have them ⟦option columns⟧: {}.{}{}",
            recipe.within ? recipe.within.title : title,
            recipe.where.empty() || info.rowsFiltered == 0 ? "" : " that meets the condition",
            fillRemedy, columnsWithGaps(info, found), fillHint(info), again));
    }
    warnOfGaps(info);
    if (filled > 0) {
        info.warnings.push_back(formatText("{} {} filled with the column's mean.{}",
                                           formatCount(filled, "gap"), filled == 1 ? "is" : "are",
                                           fillHint(info)));
    }
    found.totals.resize(mode.holds ? kept : 0);
    return {std::move(found.totals), filled > 0};
}

void warnOfGaps(DatasetInfo& info) {
    const std::int64_t count = std::ssize(info.rowsLeftOut) - info.rowsFiltered;
    if (count == 0)
        return;
    const SourceInfo& source = info.source;
    if (source.hasFill && !source.keepsFill && source.columnName(source.columns - 1) == "alpha") {
        info.warnings.push_back(formatText(
            "{} of {} {} wholly transparent and left out, with the label -1. To cluster all, keep "
            "the fill ⟦option missing keep-fill⟧.",
            formatCount(count), formatCount(source.rows, "pixel"), count == 1 ? "is" : "are"));
        return;
    }
    info.warnings.push_back(formatText("{} of {} {} NaN or Inf and {} left out, with the label -1.",
                                       formatCount(count), formatCount(info.source.rows, "row"),
                                       count == 1 ? "holds" : "hold", count == 1 ? "is" : "are"));
    if (count > info.rows())
        info.warnings.back() += " To keep them, cluster with each gap filled with its column's "
                                "mean ⟦option missing mean⟧.";
    info.warnings.back() += fillHint(info);
}

void leaveOutZeroRows(DatasetInfo& info, std::span<const std::int64_t> zeroRows) {
    if (zeroRows.empty())
        return;
    if (std::ssize(zeroRows) == info.rows()) {
        throw Error("Every row of " + info.source.title() +
                    " is all zeros once prepared, and so has no direction. Use the Euclidean "
                    "metric ⟦option metric euclidean⟧.");
    }
    std::vector<std::int64_t>& leftOut = info.rowsLeftOut;
    const auto added = leftOut.insert(leftOut.end(), zeroRows.begin(), zeroRows.end());
    std::inplace_merge(leftOut.begin(), added, leftOut.end());
    info.warnings.push_back(
        formatText("Left out, with the label -1: {} of zeros, which the cosine cannot compare.",
                   formatCount(std::ssize(zeroRows), "row")));
}

} // namespace lloydscope::prepare
