#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

// The part of oneTBB that Lloydscope uses, on plain threads, for ThreadSanitizer. That cannot see
// how the prebuilt library orders its tasks, and would take every parallel loop for a race.
namespace tbb {

class global_control {
public:
    enum parameter { max_allowed_parallelism };

    global_control(parameter, std::size_t threads) : m_before(limit.exchange(threads)) {}
    global_control(const global_control&) = delete;
    ~global_control() { limit = m_before; }

    static std::size_t active_value(parameter) { return limit; }

private:
    static inline std::atomic<std::size_t> limit = 3;
    std::size_t m_before;
};

namespace this_task_arena {
inline int max_concurrency() {
    return int(global_control::active_value(global_control::max_allowed_parallelism));
}
} // namespace this_task_arena

struct task_arena {
    explicit task_arena(int /*threads*/) {}
    void execute(const auto& work) { work(); }
};

struct simple_partitioner {};

template <typename Index>
struct blocked_range {
    blocked_range(Index from, Index to, std::size_t size = 1)
        : first(from), last(to), grain(size) {}
    Index begin() const { return first; }
    Index end() const { return last; }

    Index first;
    Index last;
    std::size_t grain;
};

/// Items are dealt out in turn, since taking them from a shared counter could leave all to one
/// thread.
template <typename Index>
void parallel_for(Index first, Index last, Index step, const auto& work) {
    const std::int64_t items = first < last ? (last - first + step - 1) / step : 0;
    const auto threads = std::min<std::int64_t>(items, this_task_arena::max_concurrency());
    std::vector<std::future<void>> shares;
    for (std::int64_t thread = 0; thread < threads; ++thread) {
        shares.push_back(
            std::async(thread == 0 ? std::launch::deferred : std::launch::async, [&, thread] {
                for (std::int64_t item = thread; item < items; item += threads)
                    work(Index(first + item * step));
            }));
    }
    for (std::future<void>& share : shares)
        share.get();
}

template <typename Index>
void parallel_for(Index first, Index last, const auto& work, simple_partitioner = {}) {
    parallel_for(first, last, Index(1), work);
}

template <typename Index>
void parallel_for(const blocked_range<Index>& range, const auto& work) {
    parallel_for(range.first, range.last, Index(range.grain), [&](Index first) {
        work(blocked_range<Index>(first, std::min(range.last, Index(first + range.grain))));
    });
}

template <typename Index, typename Value>
Value parallel_reduce(const blocked_range<Index>& range, Value all, const auto& work,
                      const auto& join, simple_partitioner) {
    std::vector<Value> parts((range.last - range.first) / range.grain + 1, all);
    parallel_for(range, [&](const blocked_range<Index>& part) {
        parts[(part.first - range.first) / range.grain] = work(part, all);
    });
    for (const Value& part : parts)
        all = join(all, part);
    return all;
}

void parallel_sort(auto& values) {
    std::ranges::sort(values);
}

template <typename Iterator, typename Less = std::less<>>
void parallel_sort(Iterator first, Iterator last, const Less& less = {}) {
    std::sort(first, last, less);
}

using collaborative_once_flag = std::once_flag;

void collaborative_call_once(std::once_flag& flag, const auto& work) {
    std::call_once(flag, work);
}

template <typename Value>
class enumerable_thread_specific {
public:
    explicit enumerable_thread_specific(const Value& start = {})
        : m_make([start] { return start; }) {}
    explicit enumerable_thread_specific(const std::invocable auto& make) : m_make(make) {}

    Value& local() {
        const std::scoped_lock lock(*m_mutex);
        Value*& own = m_owners[std::this_thread::get_id()];
        if (own == nullptr)
            own = &m_values.emplace_back(m_make());
        return *own;
    }
    auto begin() { return m_values.begin(); }
    auto end() { return m_values.end(); }

private:
    std::function<Value()> m_make;
    std::unique_ptr<std::mutex> m_mutex = std::make_unique<std::mutex>();
    std::list<Value> m_values;
    std::map<std::thread::id, Value*> m_owners;
};

enum class filter_mode { serial_in_order, parallel };

struct flow_control {
    void stop() { isStopped = true; }
    bool isStopped = false;
};

template <typename... Stages>
struct Filters {
    std::tuple<Stages...> stages;

    template <typename Next>
    Filters<Stages..., Next> operator&(const Filters<Next>& next) const {
        return {std::tuple_cat(stages, next.stages)};
    }
};

template <typename In, typename Out, typename Stage>
Filters<Stage> make_filter(filter_mode, const Stage& stage) {
    return {{stage}};
}

/// For three stages, of which the second alone is parallel.
void parallel_pipeline(std::size_t tokens, const auto& filters) {
    const auto& stages = filters.stages;
    std::list<std::future<std::int64_t>> underWay;
    flow_control flow;
    while (!flow.isStopped || !underWay.empty()) {
        if (flow.isStopped || underWay.size() == tokens) {
            std::get<2>(stages)(underWay.front().get());
            underWay.pop_front();
            continue;
        }
        const std::int64_t item = std::get<0>(stages)(flow);
        if (!flow.isStopped)
            underWay.push_back(std::async(std::launch::async, std::get<1>(stages), item));
    }
}

} // namespace tbb
