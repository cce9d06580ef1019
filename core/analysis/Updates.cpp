#include "core/analysis/Updates.h"

#include "core/base/Parallel.h"
#include "core/kmeans/Distance.h"

#include <algorithm>
#include <numeric>

namespace lloydscope {
namespace {

/// By how much the moves lower the inertia, with the centroids in place.
template <Real T>
double gainOfMoves(std::span<const Move> moves, const Matrix& rows, const Matrix& centroids,
                   const Monitor& monitor) {
    const std::int64_t grain = 1 + (1 << 18) / rows.columns;
    std::vector<double> gains((std::ssize(moves) + grain - 1) / grain);
    parallelFor(std::ssize(gains), [&](std::int64_t part) {
        monitor.throwIfCancelled();
        RowReader<T> reader(rows);
        const std::int64_t first = part * grain;
        double gain = 0;
        for (const Move& move : moves.subspan(first, std::min(grain, std::ssize(moves) - first))) {
            const T* row = reader[move.row];
            gain += rows.weight(move.row) *
                    (squaredDistance(row, centroids.row<T>(move.from), rows.columns) -
                     squaredDistance(row, centroids.row<T>(move.to), rows.columns));
        }
        gains[part] = gain;
    });
    return std::accumulate(gains.begin(), gains.end(), 0.0);
}

} // namespace

// The two halves of an iteration share their centroids, and differ only in the rows that move. So
// going back from its end holds wherever the centroids went: to means, onto the sphere or to a row.
std::vector<Update> traceUpdates(const History& history, const Matrix& rows,
                                 const Monitor& monitor) {
    std::vector<Update> updates(history.iterations());
    HostMatrix centroids = centroidsAt(history, 1);
    // A cluster whose rows weigh nothing is empty too.
    std::vector<std::int64_t> members(centroids.rows());
    const auto counts = [&](std::int64_t row) { return int(rows.weight(row) > 0); };
    for (std::int64_t row = 0; const std::int32_t label : history.step(1).labels) {
        if (row % (1 << 20) == 0)
            monitor.throwIfCancelled();
        members[label] += counts(row++);
    }
    history.release(1);

    for (int iteration = 2; iteration <= history.iterations(); ++iteration) {
        monitor.throwIfCancelled();
        const RecordedIteration& step = history.step(iteration);
        const bool isLloyd = step.kind == IterationKind::Lloyd;
        Update& update = updates[iteration - 1];
        for (std::int64_t index = 0; const std::int32_t cluster : step.changedClusters) {
            centroids.setRows(cluster, step.changedCentroids.slice(index++, 1));
            if (isLloyd && members[cluster] == 0)
                update.jumped.push_back(cluster);
        }
        for (const Move& move : step.moves) {
            members[move.from] -= counts(move.row);
            members[move.to] += counts(move.row);
        }
        if (isLloyd && rows.rows > 0) {
            update.inertia = step.inertia + withPointType(rows.type, [&]<typename T>(T) {
                                 return gainOfMoves<T>(step.moves, rows, centroids, monitor);
                             });
        }
        history.release(iteration);
    }
    return updates;
}

} // namespace lloydscope
