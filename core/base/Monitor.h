#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string_view>

namespace lloydscope {

enum class Phase {
    Reading,
    Preparing,
    Projecting,
    Uploading,
    Seeding,
    Iterating,
    Improving,
    Scoring,
    Writing
};

/// "Reading", "Seeding" and so on.
std::string_view phaseName(Phase phase);

/// The link between long work and whoever waits for it: progress goes out, cancel comes in.
/// Every member may be called from any thread.
class Monitor {
public:
    /// `fraction` runs from 0 to 1 within a phase, and within each iteration while iterating.
    /// Calls come from working threads, one at a time, and possibly thousands of times a second.
    using Listener = std::function<void(Phase phase, double fraction)>;

    Monitor() = default;
    explicit Monitor(Listener listener) : m_listener(std::move(listener)) {}
    /// For a part of `whole`'s work, which is `share` of it and begins at the fraction `start`.
    /// It is cancelled when `whole` is, which must outlive it.
    Monitor(Monitor& whole, double start, double share);
    /// For a part whose progress is of no interest.
    explicit Monitor(const Monitor* whole) : m_whole(whole) {}

    /// Safe in a signal handler.
    void cancel() noexcept { m_cancelled.store(true); }
    bool isCancelled() const noexcept {
        return m_cancelled.load(std::memory_order_relaxed) || (m_whole && m_whole->isCancelled());
    }
    void throwIfCancelled() const;

    /// Tells the listener, then throws Cancelled if cancel() has been called. Long work calls this
    /// or throwIfCancelled() at least every 50 ms.
    void report(Phase phase, double fraction);

private:
    Listener m_listener;
    const Monitor* m_whole = nullptr;
    std::mutex m_mutex;
    std::atomic<bool> m_cancelled = false;
};

} // namespace lloydscope
