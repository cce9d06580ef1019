#pragma once

#include "core/cuda/runtime/GpuStatus.h"
#include "core/kmeans/Engine.h"
#include "core/kmeans/Options.h"
#include "core/pipeline/engines/Workload.h"

#include <optional>

namespace lloydscope {

/// How some work was done.
struct EngineReport {
    double uploadSeconds = 0;
    Footprint footprint;
    /// See Run::plan.
    std::string plan;
    /// Why `auto` has used the CPU, or that some of the ranks have; else empty.
    std::string warning;
};

/// Whether so many runs with these options take the CPU less time than waking a GPU would. It is
/// false where the options ask for a GPU in any way.
bool isQuickOnCpu(std::int64_t rows, std::int64_t columns, const Options& options, int runs = 1);

/// Calls `work` with the best engine for these rows and options. If the GPU's memory runs out in a
/// process that is on its own, `work` starts over: with streamed rows, and then, for `auto`, on the
/// CPU. Throws what `work` throws, Cancelled or Error.
EngineReport withBestEngine(const Workload& workload, const Options& options, Monitor& monitor,
                            const std::function<void(Engine&)>& work, int runs = 1);

/// A GPU that a rank may take.
struct GpuCandidate {
    int rank = 0;
    int device = 0; ///< Its number in that rank. Under Slurm, every rank may have another GPU 0.
    GpuUuid uuid{};
};

/// The devices that are `named` or, with none, all that are `visible`. A named one that is not
/// there stays a candidate, so that the rank which gets it says so.
std::vector<GpuCandidate> gpuCandidates(int rank, std::span<const GpuUuid> visible,
                                        std::vector<int> named);

struct GpuShare {
    int device = 0;
    int sharers = 1; ///< How many ranks have this GPU, with this one.
};

/// Gives each rank the first of its candidates that the fewest ranks have so far, and returns what
/// `rank` gets. Ranks with fewer candidates choose first. `candidates` are those of all ranks,
/// in the order of the ranks.
std::optional<GpuShare> shareOfGpu(std::span<const GpuCandidate> candidates, int rank);

} // namespace lloydscope
