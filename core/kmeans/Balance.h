#pragma once

#include "core/matrix/Matrix.h"

namespace lloydscope {

/// Takes the centroids of the smallest clusters to split the largest. `meanError` is the inertia
/// per unit of weight.
void rebalance(HostMatrix& centroids, std::span<const std::int64_t> counts, double meanError);

} // namespace lloydscope
