#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Matrix.h"

namespace lloydscope {

/// For each row, the lowest row of its group. Two rows are in one group if their exactDistance is
/// at most `square`, or if a chain of such pairs joins them. The matrix is in host memory, float32
/// or float64, and has no weights. Throws Cancelled or Error.
std::vector<std::int32_t> groupNearRows(const Matrix& rows, double square, Monitor& monitor);

} // namespace lloydscope
