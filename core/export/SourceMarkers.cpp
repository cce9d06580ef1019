#include "core/export/SourceMarkers.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/HeldRows.h"
#include "core/matrix/Quality.h"
#include "core/prepare/SteppedValues.h"

#include <atomic>
#include <cmath>

namespace lloydscope {
namespace {

/// Whether some values have fractions, and none is too large for the logarithm of a count.
bool looksLogged(RowSource& source, const DatasetInfo& info, Monitor& monitor) {
    if (source.held && source.held->areCounts())
        return false;
    std::atomic<bool> hasFractions = false;
    std::atomic<bool> hasLargeValues = false;
    const auto look = [&](const RowBatch& batch) {
        const auto isFraction = [](double value) { return value > std::floor(value); };
        const auto isLarge = [](double value) {
            return value > largestLogarithm && value < HUGE_VAL;
        };
        if (!hasFractions && std::ranges::any_of(batch.values, isFraction))
            hasFractions = true;
        if (!hasLargeValues && std::ranges::any_of(batch.values, isLarge))
            hasLargeValues = true;
    };
    readBatches(source,
                {.rows = {0, source.info().rows}, .skipped = info.rowsLeftOut, .work = look},
                monitor);
    return hasFractions && !hasLargeValues;
}

} // namespace

MarkerTable findMarkers(RowSource& source, const DatasetInfo& info, RowSteps steps,
                        std::span<const std::int32_t> groups, int count,
                        const MarkerOptions& options, Monitor& monitor) {
    if (options.against && std::ranges::count(groups, *options.against) == 0) {
        throw Error(formatText("No row is in a cluster {}. Name another ⟦option against⟧.",
                               *options.against));
    }
    requireMemory(double(count) * source.info().columns *
                      (ColumnMoments::bytesPerColumn + sizeof(RankSums) + sizeof(Marker) + 4),
                  "Finding the markers");
    const bool ranks = options.test == MarkerOptions::Test::Wilcoxon;
    const bool mayBeLogged = steps.names().empty() && isOfCells(source.info());
    const double looked = mayBeLogged ? 0.1 : 0;
    const double measured = ranks ? 0.4 : 1;
    Monitor looking(monitor, 0, looked);
    Monitor measuring(monitor, looked, measured - looked);
    Monitor ranking(monitor, measured, 1 - measured);

    const bool areLogarithms =
        mayBeLogged ? looksLogged(source, info, looking) : steps.names().ends_with("log1p");
    SteppedValues values(source, info, std::move(steps));
    const std::vector<ColumnMoments> moments = values.measure(groups, count, measuring);
    return testMarkers(moments,
                       ranks ? values.rank(groups, moments, options.against, ranking)
                             : std::vector<RankSums>(),
                       areLogarithms, options, monitor);
}

} // namespace lloydscope
