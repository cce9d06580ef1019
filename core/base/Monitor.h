#pragma once

#include <atomic>
#include <chrono>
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
    Searching,
    Mapping,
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

    // These two are safe in a signal handler.

    /// Asks the work to end soon with what it has. That may take one last step.
    void cancel() noexcept { m_cancelled.store(true); }
    /// Cancels that last step too.
    void abandon() noexcept { m_abandoned.store(true); }

    /// While it is patient, this monitor and its parts heed only abandon().
    void setPatient(bool isPatient) noexcept { m_isPatient.store(isPatient); }
    bool isCancelled() const noexcept {
        constexpr auto order = std::memory_order_relaxed;
        if (m_isPatient.load(order))
            return isAbandoned();
        return m_cancelled.load(order) || m_abandoned.load(order) ||
               (m_whole && m_whole->isCancelled());
    }
    void throwIfCancelled() const;

    /// Tells the listener, then throws Cancelled if cancel() has been called. Long work calls this
    /// or throwIfCancelled() at least every 50 ms.
    void report(Phase phase, double fraction);

private:
    bool isAbandoned() const noexcept {
        return m_abandoned.load(std::memory_order_relaxed) || (m_whole && m_whole->isAbandoned());
    }
    void tell(Phase phase, double fraction);

    Listener m_listener;
    const Monitor* m_whole = nullptr;
    std::mutex m_mutex;
    std::atomic<bool> m_cancelled = false;
    std::atomic<bool> m_abandoned = false;
    std::atomic<bool> m_isPatient = false;
};

/// Wall-clock seconds.
class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - m_start).count(); }

    /// The seconds so far; then starts again.
    double lap() {
        const double elapsed = seconds();
        m_start = Clock::now();
        return elapsed;
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point m_start = Clock::now();
};

} // namespace lloydscope
