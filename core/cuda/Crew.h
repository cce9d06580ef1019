#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace lloydscope::cuda {

/// A few threads for the host's side of large copies, since one moves memory at a fraction of the
/// link's rate. They start when first needed.
class Crew {
public:
    static constexpr int mostMembers = 12;
    using Work = std::function<void(std::int64_t item, int member)>;

    /// Calls `work` for each of `items`. The calling thread is member 0. After an exception no
    /// further item starts, and it is thrown here.
    void forEach(std::int64_t items, const Work& work);

private:
    void serve(const std::stop_token& stop, int member);
    void takeItems(int member, std::unique_lock<std::mutex>& lock);

    std::mutex m_mutex;
    std::condition_variable_any m_posted;
    std::condition_variable m_idle;
    const Work* m_work = nullptr;
    std::int64_t m_itemsLeft = 0;
    std::int64_t m_next = 0;
    int m_busy = 0;
    std::exception_ptr m_failure;
    std::vector<std::jthread> m_threads;
};

} // namespace lloydscope::cuda
