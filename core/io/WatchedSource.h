#pragma once

#include "core/data/RowSource.h"
#include "core/data/SourceWatch.h"

namespace lloydscope {

/// The same rows, but each read ends by confirming the watch.
std::unique_ptr<RowSource> watched(std::unique_ptr<RowSource> source, SourceWatch watch);

} // namespace lloydscope
