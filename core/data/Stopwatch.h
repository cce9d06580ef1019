#pragma once

#include <chrono>

namespace lloydscope {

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
