#pragma once

#include "core/data/Matrix.h"
#include "core/data/Monitor.h"
#include "core/data/Projection.h"

namespace lloydscope {

/// Projects every row, or a fixed sample of `maxPoints` rows spread over a larger matrix.
/// Throws Cancelled.
PointCloud projectRows(const Matrix& matrix, const Projection& projection, std::int64_t maxPoints,
                       Monitor& monitor);

/// A fixed sample of at most `maxPoints` points, spread over the cloud.
PointCloud samplePoints(const PointCloud& cloud, std::int64_t maxPoints);

} // namespace lloydscope
