#pragma once

#include "core/analysis/ImageShape.h"
#include "core/analysis/RowMask.h"
#include "core/base/Monitor.h"
#include "core/kmeans/Distance.h"
#include "core/kmeans/History.h"
#include "core/matrix/Annotation.h"
#include "core/matrix/Matrix.h"

#include <span>
#include <vector>

// Figures about a run's clusters, rows and moves. A function that takes a monitor throws Cancelled.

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

/// The `count` rows of a cluster that lie nearest to its centroid, or farthest, in that order.
std::vector<Neighbour> typicalRows(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                   int count, const Monitor& monitor);
std::vector<Neighbour> outlyingRows(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                    int count, const Monitor& monitor);
/// The `count` other rows that lie nearest to `row`.
std::vector<Neighbour> nearestRows(const Matrix& matrix, std::int64_t row, int count,
                                   const Monitor& monitor);

/// How many of `rows` each cluster has.
std::vector<std::int64_t> countByCluster(const RowMask& rows, const Snapshot& snapshot);

/// Each row's Euclidean distance to the centroid of its label. Throws Error too.
std::vector<double> rowDistances(const Matrix& matrix, std::span<const std::int32_t> labels,
                                 const Matrix& centroids, Monitor& monitor);

/// The rows that one cluster gave to another in one iteration.
struct Flow {
    std::int32_t from;
    std::int32_t to;
    std::int64_t rows;

    bool operator==(const Flow&) const = default;
};

/// The flows of the moment's iteration, the largest first.
std::vector<Flow> flowsOf(const Moment& moment, const Monitor& monitor);

/// How often each of `rows` rows has moved up to the moment, as integers. Throws Error too.
Annotation countMoves(const Moment& moment, std::int64_t rows, const Monitor& monitor);

/// A row's cluster from one iteration on, until the next stay begins.
struct Stay {
    int iteration;
    std::int32_t cluster;

    bool operator==(const Stay&) const = default;
};

/// A row's stays through the whole history; none if the history cannot step.
std::vector<Stay> staysOf(const History& history, std::int64_t row, const Monitor& monitor);

/// A row as a list shows it.
struct ListedRow {
    /// Of the matrix.
    std::int64_t row = 0;
    /// -1 without a run.
    int cluster = -1;
    double distance = 0;
    /// Its values, if rows are images.
    std::vector<double> values = {};
};

/// A cluster's rows that lie nearest to its centroid, and farthest.
struct Members {
    std::vector<ListedRow> typical;
    std::vector<ListedRow> outliers;
};

/// All there is to say about one row.
struct RowReport {
    /// With the distance to its centroid, and all its values.
    ListedRow own;
    /// One per annotation of the source.
    std::vector<std::string> annotations;
    std::vector<ListedRow> nearest;
    std::vector<Stay> stays;
};

/// The places of `values` in rising order, or falling. Equal ones keep their order, and NaN comes
/// last.
std::vector<int> ranking(std::span<const double> values, bool isFalling);

} // namespace lloydscope
