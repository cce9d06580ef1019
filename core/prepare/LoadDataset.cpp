#include "core/prepare/LoadDataset.h"

#include "core/data/SourceWatch.h"
#include "core/prepare/BeginDataset.h"
#include "core/prepare/ContentHash.h"
#include "core/prepare/FitSteps.h"
#include "core/prepare/LoadPlain.h"
#include "core/prepare/Narrowing.h"
#include "core/prepare/RowWeights.h"
#include "core/prepare/StepList.h"
#include "core/prepare/Survey.h"
#include "core/prepare/ZeroRows.h"

#include <algorithm>
#include <numeric>

namespace lloydscope {
namespace {

using namespace prepare;

bool isPlain(const DatasetInfo& info) {
    const Recipe& recipe = info.recipe;
    return keepsValues(info) && recipe.where.empty() && !recipe.within && recipe.weights.empty();
}

void weigh(RowSource& source, Dataset& dataset, Monitor& monitor) {
    std::vector<float> weights =
        readWeights(source, dataset.info, {0, dataset.info.rows()}, monitor);
    requireSomeWeight(dataset.info, weights);
    dataset.matrix.setWeights(std::move(weights));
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
std::vector<double> surveyAlone(RowSource& source, Dataset& dataset, bool fits, Monitor& monitor) {
    RowTotals totals = surveyRows(source, dataset.info, fits, monitor);
    if (mayHaveTotals(dataset.info))
        dataset.rowTotals.assign(totals.values.begin(), totals.values.end());
    return totals.lackFill ? std::vector<double>() : std::move(totals.values);
}

void fillMatrix(RowSource& source, const PreparedRows& rows, Dataset& dataset, bool fits,
                Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    const Stage& stage = rows.stage();
    nameColumns(info, stage);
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
    weigh(source, dataset, monitor);
    info.contentHash = ContentHash(0).finish(dataset, monitor);
}

/// Returns the source's columns that the matrix has, or those that its first PCA had along with
/// their variances.
ColumnVariances fitAndFill(RowSource& source, Dataset& dataset, Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    info.shift.assign(info.preparation.columns.size(), 0);
    if (loadIfPlain(source, dataset, true, monitor))
        return {info.preparation.columns, {}};

    std::vector<double> totals = surveyAlone(source, dataset, true, monitor);
    PreparedRows rows(source, info);
    const double fittingShare = stepsOf(info.recipe).size() > 1 ? 0.8 : 0.3;
    Monitor fitting(monitor, 0, fittingShare);
    Monitor filling(monitor, fittingShare, 1 - fittingShare);
    const std::optional<ColumnVariances> beforePca =
        fitSteps(rows, info, std::move(totals), fitting);
    info.shift.assign(rows.stage().width(), 0);
    fillMatrix(source, rows, dataset, true, filling);
    return beforePca.value_or(ColumnVariances{rows.stage().columns, {}});
}

Dataset replay(RowSource& source, const DatasetInfo& model, const Recipe& recipe,
               Monitor& monitor) {
    const SourceWatch watch(source.info());
    Dataset dataset{beginLike(source, model, recipe), {}, {}};
    if (!loadIfPlain(source, dataset, false, monitor)) {
        surveyAlone(source, dataset, false, monitor);
        fillMatrix(source, PreparedRows(source, dataset.info), dataset, false, monitor);
    }
    keepTellingTotals(dataset);
    watch.confirm();
    return dataset;
}

} // namespace

Dataset loadDataset(RowSource& source, const Recipe& recipe, Monitor& monitor) {
    const SourceWatch watch(source.info());
    Dataset dataset{beginDataset(source, recipe), {}, {}};
    DatasetInfo& info = dataset.info;
    ColumnVariances found = fitAndFill(source, dataset, monitor);
    keepTellingTotals(dataset);
    if (info.source.subject == Subject::Table) {
        if (found.variances.empty())
            found.variances = columnVariances(dataset.matrix.view(), monitor);
        warnOfDominantColumns(source, info, found, monitor);
    }
    watch.confirm();
    return dataset;
}

Dataset replayDataset(RowSource& source, const DatasetInfo& model, const std::string& where,
                      Monitor& monitor, const RowChoice& within) {
    Recipe recipe;
    recipe.where = where;
    recipe.within = within;
    return replay(source, model, recipe, monitor);
}

Dataset repeatDataset(RowSource& source, const DatasetInfo& earlier, Monitor& monitor) {
    Dataset dataset = replay(source, earlier, earlier.recipe, monitor);
    // These are the rows that the steps were fitted to, so all that was found then holds.
    dataset.info.preparation.steps = earlier.preparation.steps;
    return dataset;
}

} // namespace lloydscope
