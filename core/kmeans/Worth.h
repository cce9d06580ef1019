#pragma once

#include "core/kmeans/RowsAtHand.h"

// Where another centroid would help, and which would be missed least, as far as a sample tells.
// These throw Cancelled.
namespace lloydscope::worth {

/// Each sampled row's weighted squared distance to its centroid.
std::vector<double> errors(Engine& engine, const RowsAtHand& sample,
                           std::span<const std::int32_t> labels, std::span<const float> centroids,
                           const Monitor& monitor);

struct Usefulness {
    /// By how much the sample's inertia would rise if its rows went to the next centroids.
    double loss = 0;
    int nearest = 0;
};

/// One for each of at least two centroids.
std::vector<Usefulness> usefulness(Engine& engine, const RowsAtHand& sample,
                                   std::span<const std::int32_t> labels,
                                   std::span<const float> centroids, const Monitor& monitor);

} // namespace lloydscope::worth
