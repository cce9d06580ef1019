#pragma once

#include "core/data/RowFeed.h"
#include "core/kmeans/Engine.h"

namespace lloydscope {

/// Makes an engine over rows that outlive it.
using EngineMaker = std::function<std::unique_ptr<Engine>(const Matrix& rows)>;

/// An engine over a range of rows that do not fit in memory. Each pass reads them block by block,
/// and an iteration gives each block to an engine of its own. It keeps 8 bytes a row, and 16 for a
/// moment when AFK-MC2 begins. The feed must outlive it, as must `cancel`, which can end
/// copyRows().
std::unique_ptr<Engine> makeFedEngine(RowFeed& feed, RowRange range, EngineMaker make,
                                      const Monitor& cancel);

} // namespace lloydscope
