#pragma once

#include "app/cli/Interrupts.h"
#include "app/cli/Processes.h"
#include "core/kmeans/Options.h"

#include <tbb/global_control.h>

#include <optional>

namespace lloydscope::cli {

/// While it lives, a command that clusters heeds signals, as Interrupts says, and --threads.
class WorkScope {
public:
    WorkScope(const Options& options, const Processes& processes, Monitor& work, Monitor& writing) {
        // Processes would not stop at the same place, so a signal just ends them.
        if (processes.size() == 1)
            m_interrupts.emplace(work, writing);
        // On a shared machine the limit must hold for projecting and compressing as well.
        if (options.threads > 0)
            m_threadLimit.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
    }

private:
    std::optional<Interrupts> m_interrupts;
    std::optional<tbb::global_control> m_threadLimit;
};

} // namespace lloydscope::cli
