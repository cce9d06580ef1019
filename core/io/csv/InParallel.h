#pragma once

#include "core/data/Monitor.h"

namespace lloydscope::csv {

/// Calls `work` with 0 to `count` - 1 on all cores. If calls throw, the lowest is heard, so that a
/// message names the first bad line.
void inParallel(std::size_t count, const Monitor& monitor,
                const std::function<void(std::size_t)>& work);

} // namespace lloydscope::csv
