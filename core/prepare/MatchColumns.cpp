#include "core/prepare/Selection.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/Matching.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace lloydscope::prepare {
namespace {

/// Empty, with the cause in `fault`, unless each column that the model used is found once.
std::vector<std::int32_t> matchByName(const DatasetInfo& model, const SourceInfo& source,
                                      std::string& fault) {
    const auto among = [&](const std::vector<std::string>& names) {
        return lloydscope::matchColumns(model.source.columnNames, names, model.preparation.columns);
    };
    // The run's source may have named its genes by their ids.
    const bool isById = !source.columnIds.empty() && among(source.columnIds).lacking.empty();
    const auto [places, lacking, twice] = among(isById ? source.columnIds : source.columnNames);
    if (!lacking.empty()) {
        fault = formatText("{} lacks {} that the run used: {}. Choose a dataset that has them, or "
                           "cluster again without them ⟦option columns⟧.",
                           source.title(), formatCount(std::ssize(lacking), "column"),
                           formatList(lacking));
    } else if (!twice.empty()) {
        fault = formatText(
            "The columns of {} are not the run's in the run's order, and more than one is named "
            "{}. Give each a name of its own, or cluster again without them ⟦option columns⟧.",
            source.title(), formatList(twice));
    }
    return fault.empty() ? std::vector<std::int32_t>(places.begin(), places.end())
                         : std::vector<std::int32_t>();
}

void requireSameUnit(const SourceInfo& model, const SourceInfo& source) {
    const Axis* before = model.spectralAxis();
    const Axis* now = source.spectralAxis();
    if (before != nullptr && now != nullptr && !before->unit.empty() && !now->unit.empty() &&
        before->unit != now->unit) {
        throw Error(
            formatText("The axis of {} is in {}, but the run's was in {}. Convert it first.",
                       source.title(), now->unit, before->unit));
    }
}

/// New rows may come with all the columns of the model's source, or with just those that it used.
std::vector<std::int32_t> matchByPlace(const DatasetInfo& model, const SourceInfo& source) {
    std::vector<std::int32_t> columns = model.preparation.columns;
    if (source.columns == model.source.columns)
        return columns;
    if (source.columns != std::ssize(columns)) {
        const bool usedAll = std::ssize(columns) == model.source.columns;
        throw Error(formatText("{} has {}, but the run was made from {}{}. Choose a dataset with "
                               "the same columns.",
                               source.title(), formatCount(source.columns, "column"),
                               usedAll ? "" : formatCount(std::ssize(columns)) + " of ",
                               formatCount(model.source.columns)));
    }
    std::iota(columns.begin(), columns.end(), 0);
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
    std::string fault;
    const bool haveNames = !model.source.columnNames.empty() && !source.columnNames.empty();
    if (haveNames) {
        if (auto columns = matchByName(model, source, fault); fault.empty())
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
    if (haveAxes)
        requireSameUnit(model.source, source);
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

    if (haveAxes && fault.empty()) {
        const auto span = [](const SourceInfo& info) {
            return formatText("{} from {} to {}", formatCount(info.columns, "column"),
                              info.columnName(0), info.columnName(info.columns - 1));
        };
        fault = formatText("The axis of {} is not the run's: it has {}, and the run had {}. "
                           "Resample the spectra to the run's axis.",
                           source.title(), span(source), span(model.source));
    }
    if (!fault.empty())
        throw Error(fault);

    std::vector<std::int32_t> columns = matchByPlace(model, source);
    if (hasColumnTitles(model.source) || hasColumnTitles(source) || !isAsWide) {
        warnings.push_back(formatText(
            "The columns of {} are matched by place with the {} that the run used, as they cannot "
            "be by name. Check that they are in the same order.",
            source.title(), formatCount(std::ssize(columns))));
    }
    return columns;
}

} // namespace lloydscope::prepare
