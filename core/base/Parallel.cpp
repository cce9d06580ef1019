#include "core/cpu/Workers.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace lloydscope::cpu {
namespace {

int allowedThreads(int wanted) {
    const auto most =
        int(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
    return wanted > 0 ? std::min(wanted, most) : most;
}

} // namespace

struct Workers::Arena : tbb::task_arena {
    using task_arena::task_arena;
};

Workers::Workers(int threads) : m_count(allowedThreads(threads)) {}

Workers::~Workers() = default;

void Workers::forEach(const Pass& pass,
                      const std::function<void(std::int64_t, const Worker&)>& work) {
    std::atomic<std::int64_t> next = 0;
    std::mutex reporting;
    const auto takeItems = [&](int index) {
        const Worker worker(index, pass.monitor);
        try {
            for (std::int64_t item = next++; item < pass.items; item = next++) {
                worker.throwIfCancelled();
                work(item, worker);
                if (!pass.phase)
                    continue;
                // Reading the counter under the lock keeps the reported fractions in order.
                if (const std::unique_lock lock(reporting, std::try_to_lock); lock) {
                    const std::int64_t begun = std::min(next.load(), pass.items);
                    pass.monitor->report(*pass.phase, double(begun) / double(pass.items));
                }
            }
        } catch (...) {
            next = pass.items;
            throw;
        }
    };

    constexpr double operationsPerThread = 1 << 17;
    const auto threads =
        int(std::min({double(m_count), double(pass.items), pass.operations / operationsPerThread}));
    if (threads <= 1) {
        takeItems(0);
        return;
    }
    if (!m_arena)
        m_arena = std::make_unique<Arena>(m_count);
    m_arena->execute([&] { tbb::parallel_for(0, threads, takeItems, tbb::simple_partitioner()); });
}

} // namespace lloydscope::cpu
