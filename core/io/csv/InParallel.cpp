#include "core/io/csv/InParallel.h"

#include <tbb/parallel_for.h>

#include <vector>

namespace lloydscope::csv {

void inParallel(std::size_t count, const Monitor& monitor,
                const std::function<void(std::size_t)>& work) {
    std::vector<std::exception_ptr> failures(count);
    tbb::parallel_for(std::size_t(0), count, [&](std::size_t index) {
        monitor.throwIfCancelled();
        try {
            work(index);
        } catch (...) {
            failures[index] = std::current_exception();
        }
    });
    for (const std::exception_ptr& failure : failures) {
        if (failure)
            std::rethrow_exception(failure);
    }
}

} // namespace lloydscope::csv
