#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Options.h"
#include "core/run/Workload.h"

namespace lloydscope {

/// How some work was done.
struct EngineReport {
    double uploadSeconds = 0;
    Footprint footprint;
    /// See Run::plan.
    std::string plan;
    /// Why `auto` has used the CPU, or that some of the team have; else empty.
    std::string warning;
};

/// Calls `work` with the best engine for these rows and options. If the GPU's memory runs out in a
/// process that is on its own, `work` starts over: with streamed rows, and then, for `auto`, on the
/// CPU. Throws what `work` throws, Cancelled or Error.
EngineReport withBestEngine(const Workload& workload, const Options& options, Monitor& monitor,
                            const std::function<void(Engine&)>& work);

} // namespace lloydscope
