#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Options.h"

// K-means for clusters of like size, in few passes over the rows.
namespace lloydscope {

/// Takes the centroids of the smallest clusters to split the largest. `meanError` is the inertia
/// per unit of weight.
void rebalance(std::span<float> centroids, std::span<const std::int64_t> counts, double meanError);

/// How many follow the seeding. There is no other end, since converging would undo the balance.
int balancedIterations(const Options& options);

/// For a large K: splits the rows into groups, and gives each its share of the centroids by a
/// balanced run of its own. Else as chooseSeeds(). Throws Cancelled.
std::vector<float> balancedSeeds(Engine& engine, const Options& options, Monitor& monitor);

} // namespace lloydscope
