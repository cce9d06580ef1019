#include "core/prepare/ScanDataset.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/prepare/BeginDataset.h"
#include "core/prepare/ContentHash.h"
#include "core/prepare/FitSteps.h"
#include "core/prepare/Narrowing.h"
#include "core/prepare/RowWeights.h"
#include "core/prepare/SourceFeed.h"
#include "core/prepare/Survey.h"
#include "core/prepare/TakeOverview.h"
#include "core/prepare/ZeroRows.h"

#include <algorithm>

namespace lloydscope {
namespace {

using namespace prepare;

std::vector<ColumnRange> mergeAcross(Team& team, const std::vector<ColumnRange>& own) {
    std::vector<ColumnRange> ranges(own.size());
    for (std::size_t place = 0; const ColumnRange& part : team.join(own)) {
        ColumnRange& range = ranges[place++ % own.size()];
        range = {std::min(range.minimum, part.minimum), std::max(range.maximum, part.maximum),
                 range.exactInFloat && part.exactInFloat};
    }
    return ranges;
}

/// Does all that filling a matrix does, but keeps no value.
void watchValues(const PreparedRows& rows, DatasetInfo& info, bool fits, Team& team,
                 Monitor& monitor) {
    const bool isCosine = info.recipe.isCosine();
    std::vector<std::int64_t> zeroRows;
    fillShifted(info, fits && !isCosine, [&] {
        Narrowing narrowing(info.shift);
        Bulk<float> narrowed;
        const auto collect = [&](Slice& slice) {
            narrowed.resize(slice.values.size());
            narrowing.add(slice.values.data(), slice.rows(), narrowed.data());
            for (std::int64_t row = 0; isCosine && row < slice.rows(); ++row) {
                if (isZeroRow(std::span(narrowed).subspan(row * slice.width, slice.width)))
                    zeroRows.push_back(slice.sourceRows[row]);
            }
        };
        rows.read(
            team.ownShare(info.source.rows), monitor,
            [&](Slice& slice) { slice.makeDense(rows.stage().background); }, collect);
        std::vector<ColumnRange> ranges(info.columns());
        narrowing.mergeInto(ranges);
        return mergeAcross(team, ranges);
    });
    leaveOutZeroRows(info, team.join(std::move(zeroRows)));
}

} // namespace

ScannedDataset scanDataset(RowSource& source, const Recipe& recipe, const DatasetInfo* model,
                           Team& team, double holdBytes, Monitor& monitor) {
    const SourceWatch watch(source.info());
    const auto dataset = std::make_shared<Dataset>();
    DatasetInfo& info = dataset->info;
    const bool fits = model == nullptr;
    info = fits ? beginDataset(source, recipe) : beginLike(source, *model, recipe);
    // The passes below may take hours, and even a row that is left out takes this much.
    const std::int64_t ownRows = team.ownShare(info.source.rows).size();
    requireMemory(double(ownRows) * sizeof(std::int32_t),
                  "Labelling " + formatCount(ownRows, "row") + " of " + info.source.title());
    surveyShare(source, info, fits, team, monitor);

    PreparedRows rows(source, info);
    if (fits) {
        fitSteps(rows, info, {}, monitor);
        info.shift.assign(rows.stage().width(), 0);
    }
    nameColumns(info, rows.stage());
    const bool isExact =
        source.isExactInFloat() && info.preparation.steps.empty() && info.preparation.fill.empty();
    if (!isExact || !fits)
        watchValues(rows, info, fits, team, monitor);

    std::vector<float> weights =
        team.join(readWeights(source, info, team.ownShare(info.rows()), monitor));
    requireSomeWeight(info, weights);
    auto feed = std::make_unique<SourceFeed>(source, info, std::move(weights));
    watch.confirm();
    const RowRange own = team.ownShare(info.rows());
    const bool holds = double(own.size()) * info.columns() * sizeof(float) <= holdBytes;
    const Matrix held = holds ? feed->hold(own, monitor) : Matrix();
    info.contentHash = ContentHash::of(*feed, info, team, monitor);
    return {dataset, std::move(feed), held};
}

std::unique_ptr<RowFeed> openFeed(RowSource& source, const DatasetInfo& info,
                                  std::vector<float> weights) {
    return std::make_unique<SourceFeed>(source, info, std::move(weights));
}

double roomForRows(const RowSource& source, int sharers) {
    // The cpu engine takes up to as much again, unless it finds that memory is short.
    return std::min(availableMemory() / sharers / 1.25, 3 * source.bufferBytes);
}

void limitMemory(RowSource& source, std::int64_t bytes) {
    // Two blocks, one being read for them, and what an engine derives from one.
    if (bytes > 0)
        source.bufferBytes = double(bytes) / 6;
}

double memoryToLoad(const RowSource& source, const Recipe& recipe, const DatasetInfo* model) {
    const SourceInfo& info = source.info();
    if (model != nullptr)
        return double(info.rows) * (double(sizeof(float)) * model->columns() + 16);
    Overview overview;
    overview.source = info;
    overview.isExactInFloat = source.isExactInFloat();
    if (const std::optional<std::int64_t> stored = source.storedValues())
        overview.density = double(*stored) / std::max(1.0, double(info.rows) * info.columns);
    return memoryNeeded(overview, recipe);
}

} // namespace lloydscope
