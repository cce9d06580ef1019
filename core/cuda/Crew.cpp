#include "core/cuda/Crew.h"

#include <algorithm>
#include <utility>

namespace lloydscope::cuda {

void Crew::forEach(std::int64_t items, const Work& work) {
    static const int cores = int(std::thread::hardware_concurrency());
    const std::int64_t members = std::min<std::int64_t>({items, cores, mostMembers});
    std::unique_lock lock(m_mutex);
    for (int member = int(m_threads.size()) + 1; member < members; ++member)
        m_threads.emplace_back(
            [this, member](const std::stop_token& stop) { serve(stop, member); });
    m_work = &work;
    m_itemsLeft = items;
    m_next = 0;
    if (members > 1)
        m_posted.notify_all();
    takeItems(0, lock);
    m_idle.wait(lock, [&] { return m_busy == 0; });
    if (m_failure)
        std::rethrow_exception(std::exchange(m_failure, nullptr));
}

void Crew::serve(const std::stop_token& stop, int member) {
    std::unique_lock lock(m_mutex);
    while (m_posted.wait(lock, stop, [&] { return m_itemsLeft > 0; }))
        takeItems(member, lock);
}

void Crew::takeItems(int member, std::unique_lock<std::mutex>& lock) {
    ++m_busy;
    while (m_itemsLeft > 0) {
        --m_itemsLeft;
        const std::int64_t item = m_next++;
        lock.unlock();
        try {
            (*m_work)(item, member);
            lock.lock();
        } catch (...) {
            lock.lock();
            m_failure = std::current_exception();
            m_itemsLeft = 0;
        }
    }
    if (--m_busy == 0)
        m_idle.notify_one();
}

} // namespace lloydscope::cuda
