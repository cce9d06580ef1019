#include "core/prepare/MatchColumns.h"

#include "core/data/Error.h"
#include "core/data/Text.h"

#include <algorithm>
#include <cmath>
#include <format>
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

} // namespace

std::vector<std::int32_t> matchColumns(const DatasetInfo& model, const SourceInfo& source) {
    if (model.source.columnNames.empty() || source.columnNames.empty()) {
        if (source.columns != model.source.columns) {
            throw Error(
                std::format("{} has {}, but the run was made from {}. Choose a dataset with "
                            "the same columns.",
                            source.title(), formatCount(source.columns, "column"),
                            formatCount(model.source.columns)));
        }
        return model.preparation.columns;
    }
    ColumnsByName before = columnsByName(model.source);
    ColumnsByName now = columnsByName(source);
    std::vector<std::int32_t> columns;
    std::vector<std::string> lacking;
    for (const std::int32_t column : model.preparation.columns) {
        // Of columns with one name, the second stands for the second.
        const std::string& name = model.source.columnNames[column];
        const auto repeat = std::ranges::lower_bound(before[name], column) - before[name].begin();
        if (repeat < std::ssize(now[name]))
            columns.push_back(now[name][repeat]);
        else
            lacking.push_back("'" + name + "'");
    }
    if (!lacking.empty()) {
        throw Error(std::format(
            "{} lacks {} that the run used: {}. Choose a dataset that has them, "
            "or cluster again without them (--columns).",
            source.title(), formatCount(std::ssize(lacking), "column"), formatList(lacking)));
    }
    return columns;
}

std::string axisWarning(const SourceInfo& model, const SourceInfo& source) {
    const Axis* before = model.spectralAxis();
    const Axis* now = source.spectralAxis();
    if (before == nullptr || now == nullptr || before->values.size() != now->values.size() ||
        (!model.columnNames.empty() && !source.columnNames.empty()))
        return {};
    for (int column = 0; column < std::ssize(now->values); ++column) {
        if (std::abs(before->values[column] - now->values[column]) >
            1e-6 * std::abs(now->values[column])) {
            return std::format("The axis of {} is not the run's: it has {} where the run had {}. "
                               "Columns are matched by their place, so resample the spectra if "
                               "that difference matters.",
                               source.title(), source.columnName(column), model.columnName(column));
        }
    }
    return {};
}

} // namespace lloydscope::prepare
