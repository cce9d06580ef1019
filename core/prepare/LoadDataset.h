#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope {

/// Reads a whole source in blocks. Rows with NaN or Inf are left out and listed. A column whose
/// digits float32 would lose (map coordinates, timestamps) is shifted; the shift depends on the
/// values alone, and is 0 where all are exact in float32.
///
/// Throws Cancelled, or Error when the source is empty, has no finite row, cannot be held in
/// float32 or does not fit in memory.
Dataset loadDataset(RowSource& source, Monitor& monitor);

/// A sentence that counts the rows left out, for a run's warnings; empty if there are none.
std::string rowsLeftOutWarning(const DatasetInfo& dataset);

} // namespace lloydscope
