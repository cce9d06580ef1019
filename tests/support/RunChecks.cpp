#include "tests/support/RunChecks.h"

#include "core/kmeans/ExactDistance.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/ReferenceEngine.h"

#include <algorithm>

namespace lloydscope::test {
namespace {

bool sameBits(std::span<const float> one, std::span<const float> other) {
    return std::ranges::equal(std::as_bytes(one), std::as_bytes(other));
}

std::vector<Move> sorted(std::span<const Move> unsorted) {
    std::vector<Move> moves(unsorted.begin(), unsorted.end());
    std::ranges::sort(moves);
    return moves;
}

QString stepDifference(const RecordedStep& step, const RecordedStep& expected) {
    if (!std::ranges::equal(step.changedClusters, expected.changedClusters) ||
        !sameBits(step.changedCentroids, expected.changedCentroids))
        return "other centroids";
    if (step.reassignments != expected.reassignments)
        return QString("%1 reassignments, not %2")
            .arg(step.reassignments)
            .arg(expected.reassignments);
    if (!std::ranges::equal(step.labels, expected.labels))
        return "other labels";
    if (sorted(step.moves) != sorted(expected.moves))
        return "other moves";
    if (step.inertia != expected.inertia)
        return QString::asprintf("inertia %.17g, not %.17g", step.inertia, expected.inertia);
    if (step.kind != expected.kind || step.k != expected.k)
        return "another kind or K";
    return {};
}

} // namespace

QString difference(const Run& run, const Run& expected) {
    for (int iteration = 1; iteration <= std::min(run.iterations(), expected.iterations());
         ++iteration) {
        const QString what =
            stepDifference(run.history.step(iteration), expected.history.step(iteration));
        if (!what.isEmpty())
            return QString("iteration %1 has %2").arg(iteration).arg(what);
    }
    if (run.iterations() != expected.iterations())
        return QString("%1 iterations, not %2").arg(run.iterations()).arg(expected.iterations());
    if (run.stopReason != expected.stopReason)
        return "another stop reason";
    if (run.last != expected.last || !sameBits(run.last.centroids, expected.last.centroids))
        return "another final result";
    return {};
}

QString wrongLabel(const Matrix& matrix, const Snapshot& snapshot, std::int64_t stride) {
    if (std::ssize(snapshot.labels) != matrix.rows)
        return QString("%1 labels for %2 rows").arg(snapshot.labels.size()).arg(matrix.rows);
    const Matrix centroids{snapshot.centroids.data(), snapshot.k(), matrix.columns};
    std::vector<double> distances(snapshot.k());
    for (std::int64_t row = 0; row < matrix.rows; row += stride) {
        for (int cluster = 0; cluster < snapshot.k(); ++cluster)
            distances[cluster] =
                exactDistance(matrix.row(row), centroids.row(cluster), matrix.columns);
        const auto nearest = std::ranges::min_element(distances) - distances.begin();
        if (snapshot.labels[row] != nearest)
            return QString("row %1 has label %2, not %3")
                .arg(row)
                .arg(snapshot.labels[row])
                .arg(nearest);
    }
    return {};
}

Run referenceRun(const Matrix& matrix, const Options& options, std::span<const float> seeds) {
    Monitor monitor;
    return runLloyd(*makeReferenceEngine(matrix), options, monitor, seeds);
}

} // namespace lloydscope::test
