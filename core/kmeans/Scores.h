#pragma once

#include "core/kmeans/RowsAtHand.h"

// How well a clustering fits, by measures that can be compared across K. As in scikit-learn, empty
// clusters do not count, and a score is NaN unless 2 to N - 1 are left. Every mean and
// every sum of squares in them is weighted as the rows are.
namespace lloydscope {

/// From the sums of rows that were assigned to `centroids` and have this inertia. Of those,
/// `countingRows` have a weight above 0.
double calinskiHarabasz(const ClusterSums& sums, std::span<const float> centroids, double inertia,
                        std::int64_t countingRows);

/// The mean silhouette of the sample under each of several labellings of it, which share the
/// distances. Throws Cancelled.
std::vector<double> silhouettes(Engine& engine, const RowsAtHand& sample,
                                std::vector<std::vector<std::int32_t>> labellings,
                                Monitor& monitor);

} // namespace lloydscope
