#pragma once

#include "core/cpu/Kernels.h"

#include <hwy/targets.h>

#include <QScopeGuard>

#include <set>
#include <string>

namespace lloydscope::test {

/// Calls `work(name)` once for each instruction set that the engine is compiled for and this
/// processor has. Engines made meanwhile use that set.
template <typename Work>
void forEachTarget(Work work) {
    const auto restore = qScopeGuard([] { hwy::SetSupportedTargetsForTest(0); });
    std::set<std::string> seen;
    // Each round takes away the best target that is left.
    for (std::int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
        hwy::SetSupportedTargetsForTest(left);
        if (const char* name = cpu::bestKernels().target; seen.insert(name).second)
            work(name);
    }
}

} // namespace lloydscope::test
