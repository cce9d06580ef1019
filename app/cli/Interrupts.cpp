#include "app/cli/Interrupts.h"

#include <csignal>
#include <ctime>

namespace lloydscope::cli {
namespace {

/// A signal handler takes no argument of ours.
std::atomic<Interrupts*> active = nullptr;

} // namespace

Interrupts::Interrupts(Monitor& work, Monitor& writing) : m_work(work), m_writing(writing) {
    active = this;
    struct sigaction action{};
    action.sa_handler = handle;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

Interrupts::~Interrupts() {
    active = nullptr;
}

void Interrupts::handle(int signal) {
    Interrupts* self = active;
    if (self == nullptr)
        return;
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const double seconds = double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
    if (self->m_work.isCancelled() && seconds - self->m_lastSeconds < 1)
        return;
    self->m_lastSeconds = seconds;
    if (!self->m_work.isCancelled()) {
        self->m_work.cancel();
    } else if (!self->m_writing.isCancelled()) {
        self->m_writing.cancel();
    } else {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
}

} // namespace lloydscope::cli
