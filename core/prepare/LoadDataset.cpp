#include "core/prepare/LoadDataset.h"

#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/prepare/ColumnChoice.h"
#include "core/prepare/ContentHash.h"
#include "core/prepare/FitSteps.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/LoadPlain.h"
#include "core/prepare/MatchColumns.h"
#include "core/prepare/Narrowing.h"
#include "core/prepare/StepList.h"
#include "core/prepare/Survey.h"
#include "core/prepare/ZeroRows.h"

#include <algorithm>
#include <numeric>

namespace lloydscope {
namespace {

using namespace prepare;

Dataset emptyDataset(const RowSource& source, const Recipe& recipe) {
    checkSpelling(recipe);
    Dataset dataset;
    DatasetInfo& info = dataset.info;
    info.source = source.info();
    info.recipe = recipe;
    info.warnings = info.source.notes;
    if (info.source.rows <= 0 || info.source.columns <= 0)
        throw Error(info.source.title() + " is empty. Choose a dataset that holds values.");
    requireMemory(50.0 * info.source.columns, "Reading the " +
                                                  formatCount(info.source.columns, "column") +
                                                  " of " + info.source.title());
    return dataset;
}

bool areAll(const std::vector<std::int32_t>& columns, const SourceInfo& source) {
    return std::ssize(columns) == source.columns && std::ranges::is_sorted(columns);
}

bool isPlain(const DatasetInfo& info) {
    return areAll(info.preparation.columns, info.source) && info.recipe.where.empty() &&
           !info.recipe.within && info.recipe.missing != "mean" && info.preparation.fill.empty() &&
           info.preparation.steps.empty() && stepsOf(info.recipe).empty();
}

/// Returns false if the dataset has to be read in passes.
bool loadIfPlain(RowSource& source, Dataset& dataset, bool fits, Monitor& monitor) {
    if (!isPlain(dataset.info) || !loadPlain(source, dataset, fits, monitor))
        return false;
    // That has added up the rows as the matrix holds them.
    const std::vector<double>& shift = dataset.info.shift;
    if (const double lacking = std::accumulate(shift.begin(), shift.end(), 0.0); lacking != 0) {
        for (float& total : dataset.rowTotals)
            total = float(total + lacking);
    }
    return true;
}

/// Returns the totals, if they are those of the rows as the first step gets them.
std::vector<double> survey(RowSource& source, Dataset& dataset, bool fits, Monitor& monitor) {
    RowTotals totals = surveyRows(source, dataset.info, fits, monitor);
    if (mayHaveTotals(dataset.info))
        dataset.rowTotals.assign(totals.values.begin(), totals.values.end());
    return totals.lackFill ? std::vector<double>() : std::move(totals.values);
}

void fillMatrix(const PreparedRows& rows, Dataset& dataset, bool fits, Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    const Stage& stage = rows.stage();
    if (stage.areComponents || !areAll(stage.columns, info.source)) {
        for (int column = 0; column < stage.width(); ++column)
            info.columnNames.push_back(stage.name(column));
    }
    dataset.matrix = HostMatrix(rows.rows(), stage.width());
    // A shift would take the sphere's centre away from 0.
    fillShifted(info, fits && !info.recipe.isCosine(), [&] {
        Narrowing narrowing(info.shift);
        rows.read(
            monitor, [&](Slice& slice) { slice.makeDense(stage.background); },
            [&](Slice& slice) {
                narrowing.add(slice.values.data(), slice.rows(), dataset.matrix.row(slice.first));
            });
        std::vector<ColumnRange> ranges(stage.width());
        narrowing.mergeInto(ranges);
        return ranges;
    });
    if (info.recipe.isCosine())
        dropZeroRows(dataset, monitor);
    info.contentHash = ContentHash(0).finish(dataset, monitor);
}

/// Returns the source's columns that the matrix has, or those that its first PCA had along with
/// their variances.
ColumnVariances fitAndFill(RowSource& source, Dataset& dataset, Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    info.shift.assign(info.preparation.columns.size(), 0);
    if (loadIfPlain(source, dataset, true, monitor))
        return {info.preparation.columns, {}};

    std::vector<double> totals = survey(source, dataset, true, monitor);
    PreparedRows rows(source, info);
    const double fittingShare = stepsOf(info.recipe).size() > 1 ? 0.8 : 0.3;
    Monitor fitting(monitor, 0, fittingShare);
    Monitor filling(monitor, fittingShare, 1 - fittingShare);
    const std::optional<ColumnVariances> beforePca =
        fitSteps(rows, info, std::move(totals), fitting);
    info.shift.assign(rows.stage().width(), 0);
    fillMatrix(rows, dataset, true, filling);
    return beforePca.value_or(ColumnVariances{rows.stage().columns, {}});
}

[[noreturn]] void refuseModel() {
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
        refuseModel();
}

} // namespace

Dataset loadDataset(RowSource& source, const Recipe& recipe, Monitor& monitor) {
    Dataset dataset = emptyDataset(source, recipe);
    DatasetInfo& info = dataset.info;
    info.preparation.columns = chosenColumns(recipe, info.source);
    ColumnVariances found = fitAndFill(source, dataset, monitor);
    keepTellingTotals(dataset);
    if (info.source.subject == Subject::Table) {
        if (found.variances.empty())
            found.variances = columnVariances(dataset.matrix.view(), monitor);
        warnOfDominantColumns(source, info, found, monitor);
    }
    return dataset;
}

Dataset replayDataset(RowSource& source, const DatasetInfo& model, const std::string& where,
                      Monitor& monitor, const RowChoice& within) {
    checkModel(model);
    Recipe recipe = model.recipe;
    recipe.where = where;
    recipe.within = within;
    Dataset dataset = emptyDataset(source, recipe);
    DatasetInfo& info = dataset.info;
    info.preparation = model.preparation;
    info.preparation.columns = matchColumns(model, info.source, info.warnings);
    info.shift = model.shift;

    const PreparedRows rows(source, info);
    if (rows.stage().width() != info.columns())
        refuseModel();
    if (!loadIfPlain(source, dataset, false, monitor)) {
        survey(source, dataset, false, monitor);
        fillMatrix(rows, dataset, false, monitor);
    }
    keepTellingTotals(dataset);
    return dataset;
}

} // namespace lloydscope
