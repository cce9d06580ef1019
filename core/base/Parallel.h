#pragma once

#include "core/base/Monitor.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

// The one way to work in parallel on the host, on oneTBB's threads. These loops rethrow an item's
// exception once all threads have stopped.

namespace lloydscope {

int threadCount();

void parallelFor(std::int64_t items, const std::function<void(std::int64_t item)>& work);

/// Calls `work` on all threads, and then `collect` for one item at a time and in order. At most
/// `slots` items are under way, so `item % slots` can choose a buffer. Of several exceptions, the
/// earliest item's is thrown.
void parallelInOrder(std::int64_t items, int slots, const std::function<void(std::int64_t)>& work,
                     const std::function<void(std::int64_t)>& collect);

/// One pass of Workers::forEach, and whom it answers to.
struct Pass {
    std::int64_t items = 0;
    /// Roughly the arithmetic operations of all items. Few are not worth waking a thread for.
    double operations = 0;
    Monitor* monitor = nullptr;                ///< Without one, the pass cannot be cancelled.
    std::optional<Phase> phase = std::nullopt; ///< With one, the pass reports its progress.
};

/// A thread's part in a pass.
class Worker {
public:
    Worker(int index, const Monitor* monitor) : m_index(index), m_monitor(monitor) {}

    /// Below Workers::count(), and unique among the workers of a pass.
    int index() const { return m_index; }
    /// For items that can take longer than a few milliseconds.
    void throwIfCancelled() const {
        if (m_monitor != nullptr && m_monitor->isCancelled())
            m_monitor->throwIfCancelled();
    }

private:
    int m_index;
    const Monitor* m_monitor;
};

/// A limited share of oneTBB's threads, each with a number that can choose its scratch memory.
class Workers {
public:
    /// 0 stands for as many as the process may use.
    explicit Workers(int threads);
    ~Workers();

    int count() const { return m_count; }

    /// Calls `work` once for each item. Rethrows the first exception once all workers have stopped.
    void forEach(const Pass& pass, const std::function<void(std::int64_t, const Worker&)>& work);
    /// Calls `work` on disjoint ranges that cover [0, count). A range has at most `grain` items,
    /// which should take about a millisecond.
    void forEachRange(std::int64_t count, std::int64_t grain,
                      const std::function<void(std::int64_t first, std::int64_t end)>& work);

    /// Faults in new memory on all threads, which one thread is about to fill.
    void populate(std::span<const std::span<std::byte>> arrays);

private:
    struct Arena;
    int m_count;
    std::unique_ptr<Arena> m_arena;
};

} // namespace lloydscope
