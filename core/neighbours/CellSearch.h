#pragma once

#include "core/base/Parallel.h"
#include "core/neighbours/Neighbours.h"

// The search for neighbours on the CPU. A coarse k-means sorts the rows into cells, a screen rules
// out pairs within a cell, and exactDistance decides among the rest. The matrices are float32 or
// float64, without weights, and have enough rows.
namespace lloydscope {

/// Passes over only the cells that cannot hold a neighbour, so it is exact.
Neighbours searchAllCells(const Matrix& rows, const Matrix* queries, int count, Workers& workers,
                          Monitor& monitor);

/// Searches only the cells with a query's nearest centroids, unless those hold too few rows.
Neighbours searchNearCells(const Matrix& rows, const Matrix* queries, int count, Workers& workers,
                           Monitor& monitor);

} // namespace lloydscope
