#pragma once

#include "core/data/Monitor.h"

namespace lloydscope::cli {

/// While it lives, SIGINT and SIGTERM cancel `work`, and leave `writing` to save what is finished.
/// Another one cancels `writing` too, and a third kills the program. Signals within a second count
/// as one, since `timeout` and job schedulers send them twice. At most one may exist at a time.
class Interrupts {
public:
    Interrupts(Monitor& work, Monitor& writing);
    Interrupts(const Interrupts&) = delete;
    Interrupts& operator=(const Interrupts&) = delete;
    /// Later signals are ignored: the program is about to end, and says how.
    ~Interrupts();

private:
    static void handle(int signal);

    Monitor& m_work;
    Monitor& m_writing;
    std::atomic<double> m_lastSeconds = 0;
};

} // namespace lloydscope::cli
