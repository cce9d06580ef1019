#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

// The means of RunDetails: K rows of one per source column, NaN without a value. Both functions
// throw Cancelled or Error.
namespace lloydscope {

/// Whether a matrix holds the values of all its source's columns, rounded to float32 at most.
bool holdsSourceValues(const DatasetInfo& dataset);

/// For a dataset that does. `labels` has one per matrix row.
std::vector<double> clusterMeans(const Dataset& dataset, std::span<const std::int32_t> labels,
                                 int k, Monitor& monitor);

/// By one pass over a source, skipping its gaps. `labels` has one per source row, -1 for none.
std::vector<double> clusterMeans(RowSource& source, std::span<const std::int32_t> labels, int k,
                                 Monitor& monitor);

} // namespace lloydscope
