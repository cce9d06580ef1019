#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Matrix.h"
#include "core/prepare/Steps.h"

#include <vector>

// The first principal components of at least one row: 1 to as many as there are columns. The bits
// do not depend on the thread count or the processor.
//
// Narrow rows are solved directly. Wide ones take some passes of subspace iteration, which may
// leave components of nearly equal variance mixed with each other. Both functions throw Cancelled
// or Error.
namespace lloydscope {

struct Pca {
    std::vector<double> mean; ///< One per column.
    /// Orthonormal rows of one weight per column, by falling variance. A row's weight of the
    /// largest magnitude is positive.
    std::vector<double> components;
    std::vector<double> variances; ///< Along each component, with the divisor N.
    double totalVariance = 0;      ///< Only for a picture.
};

/// For a picture: of a host matrix, in few passes.
Pca fitPca(const Matrix& matrix, int components, Monitor& monitor);

/// How many of so many rows the step pca is fitted to. With 32 for each column, the sample's noise
/// hides only components that have under a fifth more variance than the rest.
inline std::int64_t rowsForPca(std::int64_t rows, std::int64_t columns) {
    return std::min(rows, std::max(manyRows, 32 * columns));
}

/// For the step pca: of the `rows`, or the source rows of a `sample` of them, less an `origin`,
/// which are gathered in float32. `counts` says how many of each column's values differ from it, at
/// most. If `mayBeSparse` and few do, only those are held.
Pca fitPca(const prepare::PreparedRows& rows, std::span<const std::int64_t> sample,
           const std::vector<double>& origin, std::span<const std::int64_t> counts,
           bool mayBeSparse, int components, Monitor& monitor);

} // namespace lloydscope
