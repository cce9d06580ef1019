#include "core/pipeline/MachineShare.h"

#include "core/matrix/RowBatch.h"
#include "core/pipeline/engines/EngineChoice.h"
#include "core/pipeline/engines/GpuAccelerator.h"

#include <algorithm>

namespace lloydscope {

MachineShare::MachineShare(const Options& options, const Context& context) : m_context(context) {
    // On a shared machine the limit must hold for projecting and compressing as well.
    if (options.threads > 0)
        m_threadLimit.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
}

void MachineShare::lendGpu(RowSource& source, const Options& options, bool wakesEarly) {
    source.accelerator = acceleratorFor(options);
    if (source.accelerator && wakesEarly)
        m_awake = std::async(std::launch::async, gpuStatus, options.devices.front());
}

void MachineShare::lendGpuForRuns(RowSource& source, const Options& options, int runs) {
    // Among several ranks, only fit() finds out which GPU is this one's.
    lendGpu(source, options,
            m_context.ranks.size() == 1 &&
                !isQuickOnCpu(source.info().rows, valuesPerRow(source), options, runs));
}

void MachineShare::waitForGpu() const {
    if (m_awake.valid())
        m_awake.wait();
}

Options MachineShare::fit(Options options) const {
    if (m_context.memoryLimit > 0) {
        options.historyMemory =
            int(std::min<std::int64_t>(options.historyMemory, m_context.memoryLimit / 8'000'000));
    }
    Communicator& ranks = m_context.ranks;
    if (ranks.size() == 1)
        return options;
    options.history &= ranks.rank() == 0;

    std::vector<GpuCandidate> candidates;
    if (mayUseGpu(options)) {
        candidates = gpuCandidates(ranks.rank(), gpuUuids(),
                                   m_context.takesAnyGpu ? std::vector<int>() : options.devices);
    }
    const std::optional share = shareOfGpu(ranks.join(candidates), ranks.rank());
    if (!share)
        return options;
    options.devices = {share->device};
    if (share->sharers > 1 && options.gpuMemoryLimit == 0)
        options.gpuMemoryLimit = gpuStatus(share->device).totalBytes / share->sharers / 10 * 9;
    return options;
}

} // namespace lloydscope
