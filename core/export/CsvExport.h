#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/kmeans/History.h"

// Each file appears whole or not at all, and never replaces the dataset's source.
// Both functions throw Cancelled or Error.
namespace lloydscope {

/// `row,label`, one line per source row; a row left out has the label -1.
void writeLabelsCsv(const std::string& file, const DatasetInfo& dataset, const Snapshot& snapshot,
                    Monitor& monitor);

/// `cluster,count` and the columns in the source's units, one line per cluster.
void writeCentroidsCsv(const std::string& file, const DatasetInfo& dataset,
                       const Snapshot& snapshot, Monitor& monitor);

} // namespace lloydscope
