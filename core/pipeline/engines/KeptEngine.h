#pragma once

#include "core/kmeans/Engine.h"
#include "core/pipeline/engines/GpuAccelerator.h"

#include <memory>
#include <mutex>
#include <utility>

namespace lloydscope {

/// Keeps the rows of one matrix on the GPU from run to run. It may outlive that matrix, but must
/// not serve another. Any thread may use it.
class KeptEngine {
public:
    /// The engine, if it is idle and was made for the GPU that `options` name; else null. It is no
    /// longer kept in either case.
    std::unique_ptr<Engine> take(const Options& options) {
        const std::scoped_lock lock(m_mutex);
        std::unique_ptr<Engine> engine = std::move(m_engine);
        const bool suits = mayUseGpu(options) && options.devices == m_options.devices &&
                           options.gpuMemoryLimit == m_options.gpuMemoryLimit;
        return suits ? std::move(engine) : nullptr;
    }

    /// Gives its GPU memory back.
    void drop() {
        const std::scoped_lock lock(m_mutex);
        m_engine.reset();
    }

    /// Only an engine with all rows on one GPU is kept, since it needs nothing of the host's.
    void keep(std::unique_ptr<Engine> engine, const Options& options) {
        const Footprint footprint = engine->footprint();
        if (footprint.totalGpuBytes == 0 || footprint.streamedBytes > 0 ||
            options.devices.size() > 1)
            return;
        const std::scoped_lock lock(m_mutex);
        m_engine = std::move(engine);
        m_options = options;
    }

private:
    std::mutex m_mutex;
    std::unique_ptr<Engine> m_engine;
    Options m_options;
};

} // namespace lloydscope
