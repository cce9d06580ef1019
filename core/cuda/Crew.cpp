#include "core/cuda/Crew.h"

#include "core/data/Stopwatch.h"

#include <algorithm>

namespace lloydscope::cuda {
namespace {

/// Waking a thread takes about as long as its share of a load, so it stays awake between loads.
template <typename T>
void awaitChange(const std::atomic<T>& value, T old) {
    const Stopwatch stopwatch;
    while (value == old && stopwatch.seconds() < 500e-6)
        std::this_thread::yield();
    value.wait(old);
}

} // namespace

struct Crew::Job {
    const Work* work = nullptr;
    std::int64_t items = 0;
    std::atomic<std::int64_t> next = 0;
    std::atomic<std::int64_t> done = 0;
    std::atomic_flag failed;
    std::exception_ptr failure;

    /// A thread that comes late finds no item left, and so never touches `work`.
    void help() {
        for (std::int64_t item = next++; item < items; item = next++) {
            try {
                (*work)(item);
            } catch (...) {
                if (!failed.test_and_set())
                    failure = std::current_exception();
            }
            if (++done == items)
                done.notify_one();
        }
    }
};

Crew::~Crew() {
    m_job = nullptr;
    ++m_posted;
    m_posted.notify_all();
}

int Crew::size() {
    static const int members = std::clamp(int(std::thread::hardware_concurrency()), 1, 16);
    return members;
}

void Crew::forEach(std::int64_t items, const Work& work) {
    const auto job = std::make_shared<Job>();
    job->work = &work;
    job->items = items;
    if (items > 1) {
        m_job = job;
        ++m_posted;
        m_posted.notify_all();
        try {
            while (std::ssize(m_threads) + 1 < std::min<std::int64_t>(items, size()))
                m_threads.emplace_back([this] { serve(); });
        } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): fewer threads will do
        }
    }
    job->help();
    for (std::int64_t done = job->done; done < items; done = job->done)
        awaitChange(job->done, done);
    if (job->failure)
        std::rethrow_exception(job->failure);
}

void Crew::serve() {
    for (;;) {
        const std::uint32_t seen = m_posted;
        const std::shared_ptr<Job> job = m_job;
        if (!job)
            return;
        job->help();
        awaitChange(m_posted, seen);
    }
}

} // namespace lloydscope::cuda
