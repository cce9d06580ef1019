#include "app/model/ChosenGpu.h"

#include "core/kmeans/Engine.h"
#include "core/neighbours/DeviceSearch.h"
#include "core/neighbours/Epoch.h"
#include "core/pipeline/engines/GpuAccelerator.h"
#include "core/prepare/DeviceSource.h"

namespace lloydscope {

void ChosenGpu::choose(Options options) {
    m_isAllowed = mayUseGpu(options);
    options.engine = EngineKind::Auto;
    m_gpu = acceleratorFor(options);
}

bool ChosenGpu::takes(double coreSeconds) const {
    return m_isAllowed && m_gpu.load()->takes(coreSeconds);
}

std::unique_ptr<prepare::DeviceSource> ChosenGpu::openSource(RowSource& source) const {
    return m_gpu.load()->openSource(source);
}

std::unique_ptr<DeviceSearch> ChosenGpu::beginSearch(const Matrix& rows, const Matrix* queries,
                                                     int count, Monitor& monitor) const {
    return m_gpu.load()->beginSearch(rows, queries, count, monitor);
}

std::unique_ptr<DeviceLayout> ChosenGpu::beginLayout(const Epoch& first, Monitor& monitor) const {
    return m_gpu.load()->beginLayout(first, monitor);
}

std::unique_ptr<Engine> ChosenGpu::makeEngine(const Matrix& rows, Monitor& monitor) const {
    return m_gpu.load()->makeEngine(rows, monitor);
}

} // namespace lloydscope
