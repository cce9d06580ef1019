#include "core/analysis/ClusterFacts.h"

#include "core/analysis/RowDistances.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

/// Calls `visit` with pieces of the rows and the calling thread's copy of `start`.
template <typename Part, typename Visit>
tbb::enumerable_thread_specific<Part> inPieces(const Matrix& matrix, const Part& start,
                                               const Monitor& monitor, const Visit& visit) {
    tbb::enumerable_thread_specific<Part> parts(start);
    const std::int64_t piece = 1 + (1 << 20) / (matrix.columns + 4);
    tbb::parallel_for(std::int64_t(0), matrix.rows, piece, [&](std::int64_t first) {
        monitor.throwIfCancelled();
        visit(first, std::min(matrix.rows, first + piece), parts.local());
    });
    return parts;
}

/// The `count` rows that `takes` and that are nearest to `point`; farthest, if `sign` is -1.
template <typename Takes>
std::vector<Neighbour> rankRows(const Matrix& matrix, const float* point, double sign, int count,
                                const Monitor& monitor, const Takes& takes) {
    using Best = std::vector<std::pair<double, std::int64_t>>;
    const auto offer = [count](Best& best, const Best::value_type& entry) {
        if (std::ssize(best) == count && entry > best.back())
            return;
        best.insert(std::ranges::lower_bound(best, entry), entry);
        best.resize(std::min<std::size_t>(best.size(), count));
    };
    const auto visit = [&](std::int64_t first, std::int64_t end, Best& best) {
        for (std::int64_t row = first; row < end; ++row) {
            if (takes(row))
                offer(best, {sign * squaredDistance(matrix.row(row), point, matrix.columns), row});
        }
    };
    Best all;
    for (const Best& part : inPieces(matrix, Best(), monitor, visit)) {
        for (const auto& entry : part)
            offer(all, entry);
    }
    std::vector<Neighbour> rows;
    for (const auto& [score, row] : all)
        rows.push_back({row, std::sqrt(std::abs(score))});
    return rows;
}

std::vector<Neighbour> rankMembers(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                   double sign, int count, const Monitor& monitor) {
    return rankRows(matrix, &snapshot.centroids[std::size_t(cluster) * matrix.columns], sign, count,
                    monitor, [&](std::int64_t row) { return snapshot.labels[row] == cluster; });
}

} // namespace

ClusterSpreads clusterSpreads(const Matrix& matrix, const Snapshot& snapshot,
                              const Monitor& monitor) {
    ClusterSpreads all{std::vector<double>(snapshot.k()), std::vector<double>(snapshot.k())};
    const Matrix centroids{snapshot.centroids.data(), snapshot.k(), matrix.columns};
    const auto visit = [&](std::int64_t first, std::int64_t end, ClusterSpreads& part) {
        for (std::int64_t row = first; row < end; ++row) {
            const int label = snapshot.labels[row];
            const double square =
                squaredDistance(matrix.row(row), centroids.row(label), matrix.columns);
            part.inertia[label] += matrix.weight(row) * square;
            part.radius[label] = std::max(part.radius[label], square);
        }
    };
    for (const ClusterSpreads& part : inPieces(matrix, all, monitor, visit)) {
        for (int cluster = 0; cluster < snapshot.k(); ++cluster) {
            all.inertia[cluster] += part.inertia[cluster];
            all.radius[cluster] = std::max(all.radius[cluster], std::sqrt(part.radius[cluster]));
        }
    }
    return all;
}

std::vector<Neighbour> nearestClusters(const Matrix& centroids, std::span<const int> clusters,
                                       const Monitor& monitor) {
    std::vector<Neighbour> nearest(clusters.size());
    tbb::parallel_for(std::size_t(0), clusters.size(), [&](std::size_t index) {
        monitor.throwIfCancelled();
        const float* own = centroids.row(clusters[index]);
        Neighbour best;
        for (std::int64_t other = 0; other < centroids.rows; ++other) {
            const double square = squaredDistance(own, centroids.row(other), centroids.columns);
            if (other != clusters[index] && (best.index < 0 || square < best.distance))
                best = {other, square};
        }
        nearest[index] = {best.index, std::sqrt(best.distance)};
    });
    return nearest;
}

std::vector<Neighbour> typicalRows(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                   int count, const Monitor& monitor) {
    return rankMembers(matrix, snapshot, cluster, 1, count, monitor);
}

std::vector<Neighbour> outlyingRows(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                    int count, const Monitor& monitor) {
    return rankMembers(matrix, snapshot, cluster, -1, count, monitor);
}

std::vector<Neighbour> nearestRows(const Matrix& matrix, std::int64_t row, int count,
                                   const Monitor& monitor) {
    return rankRows(matrix, matrix.row(row), 1, count, monitor,
                    [row](std::int64_t other) { return other != row; });
}

std::vector<std::int64_t> countByCluster(const RowSet& rows, const Snapshot& snapshot) {
    std::vector<std::int64_t> counts(snapshot.k());
    if (!snapshot.labels.empty())
        rows.forEach([&](std::int64_t row) { ++counts[snapshot.labels[row]]; });
    return counts;
}

} // namespace lloydscope
