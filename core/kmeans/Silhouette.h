#pragma once

#include "core/base/Parallel.h"
#include "core/matrix/Matrix.h"

namespace lloydscope {

/// The weighted mean silhouette of float32 or float64 rows under each of several labellings, which
/// share the distances. As in scikit-learn, empty clusters do not count, and a score is NaN unless
/// 2 to N - 1 are left. The bits are the same on every processor. Throws Cancelled or Error.
std::vector<double> silhouettes(const Matrix& rows,
                                std::vector<std::vector<std::int32_t>> labellings, Workers& workers,
                                Monitor& monitor);

} // namespace lloydscope
