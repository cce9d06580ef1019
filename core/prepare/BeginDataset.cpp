#include "core/prepare/BeginDataset.h"

#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/prepare/ColumnChoice.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/MatchColumns.h"
#include "core/prepare/StepList.h"

#include <algorithm>

namespace lloydscope::prepare {
namespace {

DatasetInfo describe(RowSource& source, const Recipe& recipe) {
    checkSpelling(recipe);
    if (recipe.keepsFill())
        source.keepFill();
    DatasetInfo info;
    info.source = source.info();
    info.recipe = recipe;
    info.warnings = info.source.notes;
    if (info.source.rows <= 0 || info.source.columns <= 0)
        throw Error(info.source.title() + " is empty. Choose a dataset that holds values.");
    requireMemory(50.0 * info.source.columns, "Reading the " +
                                                  formatCount(info.source.columns, "column") +
                                                  " of " + info.source.title());
    return info;
}

bool areAll(const std::vector<std::int32_t>& columns, const SourceInfo& source) {
    return std::ssize(columns) == source.columns && std::ranges::is_sorted(columns);
}

[[noreturn]] void refuseDamagedModel() {
    throw Error("The saved columns and preparation do not fit together, so the run file is "
                "damaged. Cluster the data again to make a new one.");
}

void checkModel(const DatasetInfo& model) {
    const Preparation& preparation = model.preparation;
    std::vector<std::int32_t> columns = preparation.columns;
    std::ranges::sort(columns);
    const auto isSound = [](const std::vector<double>& values) {
        return kernels().areFinite(values.data(), std::ssize(values));
    };
    const std::vector<std::string>& names = model.source.columnNames;
    if (columns.empty() || columns.front() < 0 || columns.back() >= model.source.columns ||
        std::ranges::adjacent_find(columns) != columns.end() ||
        (!names.empty() && std::ssize(names) != model.source.columns) ||
        (!preparation.fill.empty() && preparation.fill.size() != columns.size()) ||
        !isSound(preparation.fill) || !isSound(model.shift))
        refuseDamagedModel();
}

} // namespace

DatasetInfo beginDataset(RowSource& source, const Recipe& recipe) {
    DatasetInfo info = describe(source, recipe);
    info.preparation.columns = chosenColumns(recipe, info.source);
    return info;
}

DatasetInfo beginLike(RowSource& source, const DatasetInfo& model, const Recipe& recipe) {
    checkModel(model);
    Recipe mixed = model.recipe;
    mixed.where = recipe.where;
    mixed.within = recipe.within;
    mixed.weights = recipe.weights;
    DatasetInfo info = describe(source, mixed);
    info.preparation = transferable(model.preparation);
    info.preparation.columns = matchColumns(model, info.source, info.warnings);
    info.shift = model.shift;
    if (PreparedRows(source, info).stage().width() != info.columns())
        refuseDamagedModel();
    return info;
}

Preparation transferable(Preparation preparation) {
    for (FittedStep& step : preparation.steps)
        step.arrays.erase("total_variance");
    return preparation;
}

bool keepsValues(const DatasetInfo& info) {
    return areAll(info.preparation.columns, info.source) && info.recipe.missing != "mean" &&
           info.preparation.fill.empty() && info.preparation.steps.empty() &&
           stepsOf(info.recipe).empty();
}

void nameColumns(DatasetInfo& info, const Stage& stage) {
    if (!stage.areComponents && areAll(stage.columns, info.source))
        return;
    for (int column = 0; column < stage.width(); ++column)
        info.columnNames.push_back(stage.name(column));
}

} // namespace lloydscope::prepare
