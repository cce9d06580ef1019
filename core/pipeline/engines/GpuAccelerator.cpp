#include "core/pipeline/engines/GpuAccelerator.h"

#include "core/cuda/CudaEngine.h"
#include "core/cuda/runtime/GpuStatus.h"
#include "core/neighbours/DeviceSearch.h"
#include "core/neighbours/Epoch.h"
#include "core/prepare/DeviceSource.h"

namespace lloydscope {
namespace {

class GpuAccelerator final : public Accelerator {
public:
    explicit GpuAccelerator(const Options& options)
        : m_isNamed(options.engine == EngineKind::Cuda),
          m_tuning{.device = options.devices.empty() ? 0 : options.devices.front(),
                   .memoryLimit = options.gpuMemoryLimit} {}

    bool takes(double coreSeconds) const override {
        // Waking a GPU takes about half a second, and setting up its work some hundredths.
        if (!m_isNamed && coreSeconds / threadCount() < (isDriverLoaded() ? 0.05 : 0.5))
            return false;
        const GpuStatus status = gpuStatus(m_tuning.device);
        if (m_isNamed && !status.usable)
            throw Error("The cuda engine cannot run. " + status.reason + " Choose the cpu engine.");
        return status.usable;
    }

    std::unique_ptr<prepare::DeviceSource> openSource(RowSource& source) const override {
        return makeCudaSource(source, m_tuning);
    }

    std::unique_ptr<DeviceSearch> beginSearch(const Matrix& rows, const Matrix* queries, int count,
                                              Monitor& monitor) const override {
        return makeCudaSearch(rows, queries, count, m_tuning, monitor);
    }

    std::unique_ptr<DeviceLayout> beginLayout(const Epoch& first, Monitor& monitor) const override {
        return makeCudaLayout(first, m_tuning, monitor);
    }

    std::unique_ptr<Engine> makeEngine(const Matrix& rows, Monitor& monitor) const override {
        return makeCudaEngine(rows, m_tuning, monitor);
    }

private:
    bool m_isNamed;
    CudaTuning m_tuning;
};

} // namespace

std::shared_ptr<const Accelerator> acceleratorFor(const Options& options) {
    if (!mayUseGpu(options))
        return nullptr;
    return std::make_shared<GpuAccelerator>(options);
}

} // namespace lloydscope
