#include "core/kmeans/History.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// The work of winding from one iteration to another, in moves.
std::int64_t movesBetween(const History& history, int from, int to) {
    std::int64_t moves = 0;
    for (int iteration = std::min(from, to) + 1; iteration <= std::max(from, to); ++iteration)
        moves += history.step(iteration).reassignments;
    return moves;
}

void startOver(Snapshot& snapshot, const Step& start) {
    snapshot.iteration = 1;
    snapshot.labels.assign(start.labels.begin(), start.labels.end());
    snapshot.counts.assign(start.k, 0);
    for (const std::int32_t label : snapshot.labels)
        ++snapshot.counts[label];
}

void relabel(Snapshot& snapshot, std::int64_t row, std::int32_t from, std::int32_t to) {
    snapshot.labels[row] = to;
    --snapshot.counts[from];
    ++snapshot.counts[to];
}

/// Takes each centroid from the latest step that changed it.
void restoreCentroids(Snapshot& snapshot, const History& history) {
    const Step& start = history.step(1);
    const std::size_t columns = start.changedCentroids.size() / start.k;
    snapshot.centroids.resize(snapshot.k() * columns);
    std::vector<bool> restored(snapshot.k());
    int missing = snapshot.k();
    for (int iteration = snapshot.iteration; missing > 0; --iteration) {
        const Step& step = history.step(iteration);
        for (std::size_t index = 0; index < step.changedClusters.size(); ++index) {
            const int cluster = step.changedClusters[index];
            if (restored[cluster])
                continue;
            std::copy_n(&step.changedCentroids[index * columns], columns,
                        &snapshot.centroids[cluster * columns]);
            restored[cluster] = true;
            --missing;
        }
    }
}

} // namespace

void seek(Snapshot& snapshot, const History& history, int iteration) {
    const Step& start = history.step(1);
    // Copying labels in order costs a fraction of changing as many at random.
    if (snapshot.iteration == 0 || start.reassignments / 4 + movesBetween(history, 1, iteration) <
                                       movesBetween(history, snapshot.iteration, iteration))
        startOver(snapshot, start);

    while (snapshot.iteration < iteration) {
        for (const Move& move : history.step(++snapshot.iteration).moves)
            relabel(snapshot, move.row, move.from, move.to);
    }
    while (snapshot.iteration > iteration) {
        for (const Move& move : history.step(snapshot.iteration--).moves)
            relabel(snapshot, move.row, move.to, move.from);
    }
    restoreCentroids(snapshot, history);
}

} // namespace lloydscope
