#pragma once

#include "core/data/Matrix.h"
#include "core/data/Monitor.h"
#include "core/kmeans/SquaredDistance.h"

#include <vector>

namespace lloydscope {

/// Each row's Euclidean distance to the centroid of its label. Throws Cancelled or Error.
std::vector<double> rowDistances(const Matrix& matrix, std::span<const std::int32_t> labels,
                                 std::span<const float> centroids, Monitor& monitor);

} // namespace lloydscope
