#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace lloydscope::cuda {

/// A few threads for the host's side of large copies, since one moves memory at a fraction of the
/// link's rate. They start when first needed. One thread at a time gives them work.
class Crew {
public:
    using Work = std::function<void(std::size_t item)>;

    ~Crew();

    /// The calling thread included.
    static int size();

    /// Calls `work` for each of `items`, and throws one of the exceptions that it threw.
    void forEach(std::int64_t items, const Work& work);

private:
    struct Job;

    void serve();

    /// Counts the jobs posted; the threads sleep on it.
    std::atomic<std::uint32_t> m_posted = 0;
    /// Null tells the threads to end.
    std::atomic<std::shared_ptr<Job>> m_job;
    std::vector<std::jthread> m_threads;
};

} // namespace lloydscope::cuda
