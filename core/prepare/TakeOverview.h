#pragma once

#include "core/data/Monitor.h"
#include "core/data/Overview.h"
#include "core/data/Recipe.h"
#include "core/data/RowSource.h"

namespace lloydscope {

/// Takes a second or two, whatever the source's size. The head has up to `headRows` rows, fewer if
/// they are very wide. Throws Cancelled or Error.
Overview takeOverview(RowSource& source, std::int64_t headRows, Monitor& monitor);

/// The peak bytes of host memory that loadDataset takes. Throws Error for a recipe that is wrong.
double memoryNeeded(const Overview& overview, const Recipe& recipe);

} // namespace lloydscope
