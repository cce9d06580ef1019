#pragma once

#include "core/matrix/ColumnMoments.h"

namespace lloydscope::prepare {

/// For each column, how far its dispersion lies above that of columns with a similar mean, as
/// Seurat and scanpy score genes. It is -Inf for a column that does not vary. The moments are of
/// values that are no logarithms.
std::vector<double> dispersionScores(const ColumnMoments& moments, int columns);

} // namespace lloydscope::prepare
