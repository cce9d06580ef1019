#pragma once

#include "core/data/Matrix.h"
#include "core/data/Monitor.h"

#include <vector>

namespace lloydscope {

struct Pca {
    std::vector<double> mean; ///< One per column.
    /// Orthonormal rows of one weight per column, by falling variance. A row's weight of the
    /// largest magnitude is positive.
    std::vector<double> components;
    std::vector<double> variances; ///< Along each component, with the divisor N.
    double totalVariance = 0;
};

namespace prepare {
class PcaRows;
}

/// The first `components` principal components, 1 to as many as there are columns, of at least one
/// row. The bits do not depend on the thread count or the processor.
///
/// Narrow rows are solved directly. Wide ones take up to `mostPasses` of subspace iteration, which
/// may leave components of nearly equal variance mixed with each other. Throws Cancelled or Error.
Pca fitPca(const prepare::PcaRows& rows, int components, int mostPasses, Monitor& monitor,
           Phase phase);

/// For a picture: of a host matrix, in few passes.
Pca fitPca(const Matrix& matrix, int components, Monitor& monitor);

} // namespace lloydscope
