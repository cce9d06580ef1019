#include "core/prepare/MatchColumns.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/prepare/ColumnChoice.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace lloydscope::prepare {
namespace {

using ColumnsByName = std::unordered_map<std::string_view, std::vector<std::int32_t>>;

ColumnsByName columnsByName(const SourceInfo& source) {
    ColumnsByName columns;
    for (int column = 0; column < source.columns; ++column)
        columns[source.columnNames[column]].push_back(column);
    return columns;
}

/// Names what it does not find in `lacking`.
std::vector<std::int32_t> matchByName(const DatasetInfo& model, const SourceInfo& source,
                                      std::vector<std::string>& lacking) {
    ColumnsByName before = columnsByName(model.source);
    ColumnsByName now = columnsByName(source);
    std::vector<std::int32_t> columns;
    for (const std::int32_t column : model.preparation.columns) {
        // Of columns with one name, the second stands for the second.
        const std::string& name = model.source.columnNames[column];
        const auto repeat = std::ranges::lower_bound(before[name], column) - before[name].begin();
        if (repeat < std::ssize(now[name]))
            columns.push_back(now[name][repeat]);
        else
            lacking.push_back("'" + name + "'");
    }
    return columns;
}

/// Empty unless each of the `wanted` columns of `before` has one, and only one, in `now`.
std::vector<std::int32_t> matchByAxis(std::span<const std::int32_t> wanted,
                                      std::span<const double> before, std::span<const double> now,
                                      double slack) {
    std::multimap<double, std::int32_t> unused;
    for (int column = 0; column < std::ssize(now); ++column) {
        if (std::isfinite(now[column]))
            unused.emplace(now[column], column);
    }
    std::vector<std::int32_t> columns;
    for (const std::int32_t column : wanted) {
        const double position = before[column];
        if (!std::isfinite(position))
            return {};
        const auto found = unused.lower_bound(position - slack * std::abs(position));
        const auto end = unused.upper_bound(position + slack * std::abs(position));
        if (found == end || std::next(found) != end)
            return {};
        columns.push_back(found->second);
        unused.erase(found);
    }
    return columns;
}

} // namespace

std::vector<std::int32_t> matchColumns(const DatasetInfo& model, const SourceInfo& source,
                                       std::vector<std::string>& warnings) {
    std::vector<std::string> lacking;
    const bool haveNames = !model.source.columnNames.empty() && !source.columnNames.empty();
    if (haveNames) {
        if (auto columns = matchByName(model, source, lacking); lacking.empty())
            return columns;
    }

    const std::vector<std::int32_t>& wanted = model.preparation.columns;
    const std::vector<double> before = columnPositions(model.source);
    const std::vector<double> now = columnPositions(source);
    // Float32 may have rounded an axis, but names that are numbers may be those of genes.
    const double slack = haveNames ? 0 : 1e-6;
    const auto hasMoved = [&](std::int32_t column) {
        return std::abs(before[column] - now[column]) > slack * std::abs(before[column]);
    };
    const bool haveAxes = !before.empty() && !now.empty();
    const bool isAsWide = source.columns == model.source.columns;
    const auto moved = haveAxes && isAsWide ? std::ranges::find_if(wanted, hasMoved) : wanted.end();
    if (haveAxes && isAsWide && moved == wanted.end())
        return wanted;
    if (auto columns =
            haveAxes ? matchByAxis(wanted, before, now, slack) : std::vector<std::int32_t>();
        !columns.empty()) {
        warnings.push_back(formatText("The axis of {} is not the run's, but has all the values "
                                      "that the run used. Columns are matched by those.",
                                      source.title()));
        return columns;
    }

    if (!lacking.empty()) {
        throw Error(formatText("{} lacks {} that the run used: {}. Choose a dataset that has them, "
                               "or cluster again without them (--columns).",
                               source.title(), formatCount(std::ssize(lacking), "column"),
                               formatList(lacking)));
    }
    if (!isAsWide) {
        throw Error(formatText("{} has {}, but the run was made from {}. Choose a dataset with "
                               "the same columns.",
                               source.title(), formatCount(source.columns, "column"),
                               formatCount(model.source.columns)));
    }
    if (moved != wanted.end()) {
        warnings.push_back(formatText(
            "The axis of {} is not the run's: it has {} where the run had {}. Columns are matched "
            "by their place, so resample the spectra if that difference matters.",
            source.title(), source.columnName(*moved), model.source.columnName(*moved)));
    }
    return wanted;
}

} // namespace lloydscope::prepare
