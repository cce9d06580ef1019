#pragma once

#include "core/prepare/Selection.h"
#include "core/prepare/Steps.h"

// The one place where prepared values become a matrix's: each has its column's shift subtracted,
// and is stored in the matrixType(). When fitting, the first pass finds the shift and the type, and
// another follows only if they differ from the usual. These throw Cancelled, or Error for values
// beyond the range of float32.
namespace lloydscope::prepare {

/// Float64 where the dataset needs it, the source's narrow type where the values stay as they are,
/// and else Float32.
ElementType matrixType(const RowSource& source, const DatasetInfo& info);

/// Makes the matrix of the `rows`, and leaves out its rows of zeros if the metric is the cosine.
/// Unless `mode.holds`, each rank only looks at its share, to settle the dataset's info.
void fillMatrix(const PreparedRows& rows, Dataset& dataset, const LoadMode& mode, Monitor& monitor);

/// The short way for a recipe that takes all of a source as it is: straight into the matrix, with
/// its totals and its content hash. Returns false, and leaves `dataset` as it was, for any other
/// recipe, if the gaps call for more than leaving out their rows, or if float32 will not do.
bool fillPlainMatrix(RowSource& source, Dataset& dataset, bool fits, Monitor& monitor);

/// Writes a range of the matrix's rows to `target` from `first` on, once fillMatrix has settled the
/// info. Returns whether all are finite, as they were then.
bool readMatrixRows(const PreparedRows& rows, RowRange range, HostMatrix& target,
                    std::int64_t first, Monitor& monitor);

} // namespace lloydscope::prepare
