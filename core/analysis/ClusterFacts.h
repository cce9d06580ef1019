#pragma once

#include "core/analysis/RowSet.h"
#include "core/data/Matrix.h"
#include "core/data/Monitor.h"
#include "core/kmeans/History.h"

// What there is to say about the clusters of one iteration. All functions throw Cancelled.
namespace lloydscope {

/// One value per cluster.
struct ClusterSpreads {
    /// The sum of its rows' squared distances to the centroid, each times the row's weight.
    std::vector<double> inertia;
    /// The greatest of those distances, whatever the weight.
    std::vector<double> radius;
};

ClusterSpreads clusterSpreads(const Matrix& matrix, const Snapshot& snapshot,
                              const Monitor& monitor);

struct Neighbour {
    /// A row or a cluster; -1 for none.
    std::int64_t index = -1;
    double distance = 0;
};

/// For each of `clusters`, the other one whose centroid is nearest; a tie goes to the lowest.
std::vector<Neighbour> nearestClusters(const Matrix& centroids, std::span<const int> clusters,
                                       const Monitor& monitor);

/// The `count` rows of a cluster that lie nearest to its centroid, or farthest, the utmost first.
std::vector<Neighbour> typicalRows(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                   int count, const Monitor& monitor);
std::vector<Neighbour> outlyingRows(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                    int count, const Monitor& monitor);
/// The `count` other rows that lie nearest to `row`.
std::vector<Neighbour> nearestRows(const Matrix& matrix, std::int64_t row, int count,
                                   const Monitor& monitor);

/// How many of `rows` each cluster has.
std::vector<std::int64_t> countByCluster(const RowSet& rows, const Snapshot& snapshot);

} // namespace lloydscope
