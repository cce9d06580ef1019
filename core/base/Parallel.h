#pragma once

#include "core/data/Monitor.h"

#include <cstdint>
#include <memory>
#include <optional>

namespace lloydscope::cpu {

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

/// The engine's threads. They start only when a pass needs them.
class Workers {
public:
    /// See CpuTuning::threads.
    explicit Workers(int threads);
    ~Workers();

    int count() const { return m_count; }

    /// Calls `work` once for each item. Rethrows the first exception once all workers have stopped.
    void forEach(const Pass& pass, const std::function<void(std::int64_t, const Worker&)>& work);

private:
    struct Arena;
    int m_count;
    std::unique_ptr<Arena> m_arena;
};

} // namespace lloydscope::cpu
