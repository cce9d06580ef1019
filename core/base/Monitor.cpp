#include "core/base/Monitor.h"

#include "core/base/Error.h"

namespace lloydscope {

std::string_view phaseName(Phase phase) {
    switch (phase) {
    case Phase::Reading:
        return "Reading";
    case Phase::Preparing:
        return "Preparing";
    case Phase::Projecting:
        return "Projecting";
    case Phase::Improving:
        return "Improving";
    case Phase::Scoring:
        return "Scoring";
    case Phase::Searching:
        return "Searching";
    case Phase::Mapping:
        return "Mapping";
    case Phase::Uploading:
        return "Uploading";
    case Phase::Seeding:
        return "Seeding";
    case Phase::Iterating:
        return "Iterating";
    case Phase::Writing:
        return "Writing";
    }
    return {};
}

Monitor::Monitor(Monitor& whole, double start, double share)
    : m_listener([&whole, start, share](Phase phase, double fraction) {
          whole.tell(phase, start + share * fraction);
      }),
      m_whole(&whole) {}

void Monitor::throwIfCancelled() const {
    if (isCancelled())
        throw Cancelled();
}

void Monitor::tell(Phase phase, double fraction) {
    if (m_listener) {
        const std::scoped_lock lock(m_mutex);
        m_listener(phase, fraction);
    }
}

void Monitor::report(Phase phase, double fraction) {
    tell(phase, fraction);
    throwIfCancelled();
}

} // namespace lloydscope
