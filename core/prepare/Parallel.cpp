#include "core/prepare/Parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>

#include <vector>

namespace lloydscope::prepare {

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

} // namespace lloydscope::prepare
