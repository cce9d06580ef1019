#pragma once

#include <cstdint>
#include <functional>

// Both loops rethrow an item's exception once all threads have stopped.
namespace lloydscope::prepare {

int threadCount();

void parallelFor(std::int64_t items, const std::function<void(std::int64_t item)>& work);

/// Calls `work` on all threads, and then `collect` for one item at a time and in order. At most
/// `slots` items are under way, so `item % slots` can choose a buffer. Of several exceptions, the
/// earliest item's is thrown.
void parallelInOrder(std::int64_t items, int slots, const std::function<void(std::int64_t)>& work,
                     const std::function<void(std::int64_t)>& collect);

} // namespace lloydscope::prepare
