#pragma once

#include "core/kmeans/Options.h"
#include "core/matrix/Accelerator.h"

#include <atomic>

namespace lloydscope {

/// The GPU that the window's run options name, for preparation, markers and the map. Data keeps it
/// for as long as it lives, and so follows later choices too. Any thread may use it.
class ChosenGpu final : public Accelerator {
public:
    ChosenGpu() { choose({}); }

    /// Under the cuda engine it takes work as under auto, so data can be seen without a usable GPU.
    void choose(Options options);

    bool takes(double coreSeconds) const override;
    std::unique_ptr<prepare::DeviceSource> openSource(RowSource& source) const override;
    std::unique_ptr<DeviceSearch> beginSearch(const Matrix& rows, const Matrix* queries, int count,
                                              Monitor& monitor) const override;
    std::unique_ptr<DeviceLayout> beginLayout(const Epoch& first, Monitor& monitor) const override;
    std::unique_ptr<Engine> makeEngine(const Matrix& rows, Monitor& monitor) const override;

private:
    std::atomic<bool> m_isAllowed;
    /// Never null, so work that has been taken goes on when the CPU is chosen.
    std::atomic<std::shared_ptr<const Accelerator>> m_gpu;
};

} // namespace lloydscope
