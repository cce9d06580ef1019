#include "tests/support/RunChecks.h"

#include "core/kmeans/Distance.h"
#include "core/kmeans/Engines.h"
#include "core/kmeans/Lloyd.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::test {
namespace {

std::vector<Move> sorted(std::span<const Move> unsorted) {
    std::vector<Move> moves(unsorted.begin(), unsorted.end());
    std::ranges::sort(moves);
    return moves;
}

QString stepDifference(const RecordedIteration& step, const RecordedIteration& expected) {
    if (!std::ranges::equal(step.changedClusters, expected.changedClusters) ||
        !std::ranges::equal(step.changedCentroids.bytes(), expected.changedCentroids.bytes()))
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
    const int passes = run.history.passes();
    for (int pass = 1; pass <= std::min(passes, expected.history.passes()); ++pass) {
        if (!std::ranges::equal(run.history.passCentroids(pass).bytes(),
                                expected.history.passCentroids(pass).bytes()))
            return QString("pass %1 begins with other centroids").arg(pass);
    }
    if (passes != expected.history.passes())
        return QString("%1 passes, not %2").arg(passes).arg(expected.history.passes());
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
    if (run.last != expected.last)
        return "another final result";
    return {};
}

QString wrongLabel(const Matrix& matrix, const Snapshot& snapshot, std::int64_t stride) {
    if (std::ssize(snapshot.labels) != matrix.rows)
        return QString("%1 labels for %2 rows").arg(snapshot.labels.size()).arg(matrix.rows);
    const HostMatrix centroids(snapshot.centroids, ElementType::Float64);
    RowReader<double> rows(matrix);
    std::vector<double> distances(snapshot.k());
    for (std::int64_t row = 0; row < matrix.rows; row += stride) {
        const double* values = rows[row];
        for (int cluster = 0; cluster < snapshot.k(); ++cluster)
            distances[cluster] =
                exactDistance(values, centroids.row<double>(cluster), matrix.columns);
        const auto nearest = std::ranges::min_element(distances) - distances.begin();
        if (snapshot.labels[row] != nearest)
            return QString("row %1 has label %2, not %3")
                .arg(row)
                .arg(snapshot.labels[row])
                .arg(nearest);
    }
    return {};
}

double farthestFromSphere(const Matrix& points) {
    const std::vector<float> origin(points.columns);
    double farthest = 0;
    for (std::int64_t row = 0; row < points.rows; ++row) {
        const double square = exactDistance(points.row<float>(row), origin.data(), points.columns);
        farthest = std::max(farthest, std::abs(std::sqrt(square) - 1));
    }
    return farthest;
}

Run referenceRun(const Matrix& matrix, const Options& options, std::span<const float> seeds) {
    Monitor monitor;
    return runLloyd(*makeReferenceEngine(matrix), options, monitor, asDoubles(seeds));
}

} // namespace lloydscope::test
