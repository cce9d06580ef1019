#pragma once

#include "core/analysis/RowMask.h"
#include "core/analysis/TextColumns.h"
#include "core/base/Monitor.h"

// Finds and sorts a dataset's rows by the annotations of its source, which are read block by block.
// Both throw Cancelled or Error.
namespace lloydscope {

/// The matrix rows of which some text contains `query`, in any case, or whose name or `id` is that
/// number.
RowMask findRows(RowSource& source, const TextColumns& columns, const DatasetInfo& dataset,
                 std::string_view query, Monitor& monitor);

/// For each of some ascending matrix rows, a number that sorts as its value does; NaN for a gap.
/// Texts sort by their folded letters. Of long ones in millions of rows, only the start counts.
std::vector<double> sortKeys(RowSource& source, int annotation, const DatasetInfo& dataset,
                             std::span<const std::int64_t> rows, Monitor& monitor);

} // namespace lloydscope
