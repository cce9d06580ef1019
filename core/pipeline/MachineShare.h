#pragma once

#include "core/cuda/runtime/GpuStatus.h"
#include "core/pipeline/Request.h"

#include <tbb/global_control.h>

#include <future>
#include <optional>

namespace lloydscope {

/// This process's part of the machine, for as long as it serves one request.
class MachineShare {
public:
    /// Limits all threads of the process as `options` say. `context` must outlive it.
    MachineShare(const Options& options, const Context& context);

    /// Lets the GPU help with the source, if the options allow one. Waking it can take a second, so
    /// with `wakesEarly` that happens while the source is read.
    void lendGpu(RowSource& source, const Options& options, bool wakesEarly);
    /// The same for so many runs on the source, which wake it early unless the CPU is quicker.
    void lendGpuForRuns(RowSource& source, const Options& options, int runs = 1);
    void waitForGpu() const;

    /// `options` with this process's own GPU, and its part of the history. All ranks call this
    /// together.
    Options fit(Options options) const;

private:
    const Context& m_context;
    std::optional<tbb::global_control> m_threadLimit;
    std::future<GpuStatus> m_awake;
};

} // namespace lloydscope
