#include "core/base/Parallel.h"

#include "core/base/Memory.h"

#include <sys/mman.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <vector>

namespace lloydscope {

int threadCount() {
    using tbb::global_control;
    return int(std::min(std::size_t(tbb::this_task_arena::max_concurrency()),
                        global_control::active_value(global_control::max_allowed_parallelism)));
}

void parallelFor(std::int64_t items, const std::function<void(std::int64_t)>& work) {
    if (items == 1)
        work(0);
    else
        tbb::parallel_for(std::int64_t(0), items, work, tbb::simple_partitioner());
}

void parallelInOrder(std::int64_t items, int slots, const std::function<void(std::int64_t)>& work,
                     const std::function<void(std::int64_t)>& collect) {
    std::vector<std::exception_ptr> failures(slots);
    std::int64_t next = 0;
    const auto begin = [&](tbb::flow_control& flow) {
        if (next == items)
            flow.stop();
        return next == items ? next : next++;
    };
    const auto attempt = [&](std::int64_t item) {
        try {
            work(item);
        } catch (...) {
            failures[item % slots] = std::current_exception();
        }
        return item;
    };
    const auto finish = [&](std::int64_t item) {
        if (failures[item % slots])
            std::rethrow_exception(failures[item % slots]);
        collect(item);
    };
    using enum tbb::filter_mode;
    tbb::parallel_pipeline(slots,
                           tbb::make_filter<void, std::int64_t>(serial_in_order, begin) &
                               tbb::make_filter<std::int64_t, std::int64_t>(parallel, attempt) &
                               tbb::make_filter<std::int64_t, void>(serial_in_order, finish));
}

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

void Workers::forEachRange(std::int64_t count, std::int64_t grain,
                           const std::function<void(std::int64_t, std::int64_t)>& work) {
    const std::int64_t ranges = (count + grain - 1) / grain;
    forEach({ranges, 1e7 * double(ranges - 1)}, [&](std::int64_t range, const Worker&) {
        work(range * grain, std::min(count, (range + 1) * grain));
    });
}

/// Threads that fault on the same huge page each clear one, so every page gets one thread.
void Workers::populate(std::span<const std::span<std::byte>> arrays) {
    constexpr std::size_t page = 4096;
    constexpr int populateWrite = 23; // MADV_POPULATE_WRITE, which older headers lack.
    std::vector<std::span<std::byte>> parts;
    for (const std::span<std::byte> array : arrays) {
        void* start = array.data();
        std::size_t size = array.size();
        if (std::align(page, page, start, size) == nullptr)
            continue;
        for (std::span rest(static_cast<std::byte*>(start), size); !rest.empty();) {
            const std::size_t toEdge =
                hugePageBytes - reinterpret_cast<std::uintptr_t>(rest.data()) % hugePageBytes;
            parts.push_back(rest.first(std::min(toEdge, rest.size())));
            rest = rest.subspan(parts.back().size());
        }
    }
    // A refusal only costs time.
    forEachRange(std::ssize(parts), 1, [&](std::int64_t part, std::int64_t) {
        madvise(parts[part].data(), parts[part].size(), populateWrite);
    });
}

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

} // namespace lloydscope
