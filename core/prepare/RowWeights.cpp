#include "core/prepare/Selection.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/RowBatch.h"
#include "core/prepare/Spelling.h"

#include <algorithm>

namespace lloydscope::prepare {
namespace {

/// With neither a column nor an annotation, the weights are a dataset of their own.
struct WeightsPlace {
    std::optional<int> column = {};
    std::optional<int> annotation = {};
};

WeightsPlace findWeights(std::string name, const SourceInfo& source) {
    // The path of one of a group's vectors names a column that the group has already.
    const std::string inside = source.dataset + (source.dataset.ends_with('/') ? "" : "/");
    if (name.starts_with(inside) &&
        std::ranges::count(source.columnNames, name.substr(inside.size())) > 0)
        name.erase(0, inside.size());

    const auto annotation = std::ranges::find(source.annotations, name, &AnnotationInfo::name);
    if (annotation != source.annotations.end() &&
        std::ranges::count(source.columnNames, name) == 0) {
        if (annotation->isText) {
            throw Error(formatText(
                "'{}' in {} is text, and weights are numbers. Name others ⟦option weights⟧.", name,
                source.title()));
        }
        return {.annotation = int(annotation - source.annotations.begin())};
    }
    const std::vector<std::int32_t> columns = findColumns(name, false, source);
    if (columns.size() > 1) {
        throw Error(
            formatText("{} has {} columns named '{}'. Choose the weights by number, such as #{}.",
                       source.title(), columns.size(), name, columns[0]));
    }
    if (columns.size() == 1)
        return {.column = columns[0]};
    if (name.starts_with('/'))
        return {};
    std::vector<std::string> names = source.columnNames;
    for (const AnnotationInfo& each : source.annotations) {
        if (!each.isText)
            names.push_back(each.name);
    }
    throw Error(
        formatText("{} has no column or annotation '{}' to weigh the rows by, and a path in "
                   "the file begins with /. {}",
                   source.title(), name, offerNames(name, names)));
}

std::unique_ptr<RowSource> openVector(RowSource& source, const std::string& path) {
    const SourceInfo& rows = source.info();
    if (!source.openBeside) {
        throw Error(formatText("{} is one matrix, and so has no dataset {}. Name one of its "
                               "columns as the weights ⟦option weights⟧.",
                               rows.title(), path));
    }
    std::unique_ptr<RowSource> vector = source.openBeside(path);
    if (rows.keepsFill)
        vector->keepFill();
    const SourceInfo& found = vector->info();
    if (found.rows != rows.rows || found.columns != 1) {
        throw Error(
            formatText("The weights {} have {} of {}, but {} needs one value for each of its {}.",
                       path, formatCount(found.rows, "row"), formatCount(found.columns, "value"),
                       rows.title(), formatCount(rows.rows, "row")));
    }
    return vector;
}

float checkedWeight(double weight, std::int64_t row, const DatasetInfo& info,
                    const SourceInfo& holder) {
    if (weight >= 0 && std::isfinite(float(weight)))
        return std::abs(float(weight));
    throw Error(formatText(
        "In '{}', row {} of {} has {}. A weight is a number from 0 to 3.4e+38: mend it, or leave "
        "the row out ⟦option where⟧.{}",
        info.recipe.weights, row, info.source.title(),
        std::isnan(weight) ? "no weight" : "the weight " + formatNumber(weight),
        std::isnan(weight) && holder.hasFill && !holder.keepsFill
            ? " If the fill is kept ⟦option missing keep-fill⟧, the fill value is a weight."
            : ""));
}

std::vector<float> readWeightsOf(RowSource& source, const DatasetInfo& info, RowRange range,
                                 Monitor& monitor) {
    if (range.size() == 0)
        return {};
    const WeightsPlace place = findWeights(info.recipe.weights, info.source);
    const std::unique_ptr<RowSource> vector =
        place.column || place.annotation ? nullptr : openVector(source, info.recipe.weights);
    RowSource& holder = vector ? *vector : source;
    const std::int64_t block = place.column ? rowsPerRead(source, info.source.rows) : 1 << 17;

    std::vector<float> weights;
    weights.reserve(range.size());
    const RowRange rows = info.sourceRows(range);
    LeftOutCursor cursor(info.rowsLeftOut, rows.first);
    for (std::int64_t first = rows.first; first < rows.end; first += block) {
        monitor.throwIfCancelled();
        const std::int64_t count = std::min(block, rows.end - first);
        const Annotation values = place.annotation
                                      ? source.readAnnotation(*place.annotation, first, count)
                                      : holder.readColumn(place.column.value_or(0), first, count);
        for (std::int64_t row = first; row < first + count; ++row) {
            if (!cursor.skips(row))
                weights.push_back(
                    checkedWeight(values.number(row - first), row, info, holder.info()));
        }
    }
    return weights;
}

} // namespace

std::optional<int> weightColumn(const Recipe& recipe, const SourceInfo& source) {
    return recipe.weights.empty() ? std::nullopt : findWeights(recipe.weights, source).column;
}

std::vector<float> readWeights(RowSource& source, const DatasetInfo& info, Communicator& ranks,
                               Monitor& monitor) {
    if (info.recipe.weights.empty())
        return {};
    std::vector<float> weights =
        ranks.join(readWeightsOf(source, info, ranks.ownShare(info.rows()), monitor));
    if (std::ranges::max(weights) > 0)
        return weights;
    throw Error(formatText("In '{}', every row{} of {} has the weight 0, or one too small for "
                           "float32 (1.4e-45). Choose other weights ⟦option weights⟧.",
                           info.recipe.weights, info.rowsLeftOut.empty() ? "" : " that is kept",
                           info.source.title()));
}

} // namespace lloydscope::prepare
