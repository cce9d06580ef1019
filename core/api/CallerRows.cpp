#include "core/api/CallerRows.h"

#include "core/cuda/Gpu.h"
#include "core/data/Error.h"

#include <dlfcn.h>

#include <optional>

namespace lloydscope::api {
namespace {

bool isDriverLoaded() {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver != nullptr)
        dlclose(driver);
    return driver != nullptr;
}

/// The GPU in whose memory `pointer` lies, if any, once it has done the work queued on it.
std::optional<int> awaitOwner(const void* pointer) {
    // Asking would load the driver, which can take a second. Without it there is no GPU memory.
    if (pointer == nullptr || !isDriverLoaded())
        return std::nullopt;
    cudaPointerAttributes attributes{};
    if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
        cudaGetLastError();
        return std::nullopt;
    }
    if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged)
        return std::nullopt;
    cuda::check(cudaSetDevice(attributes.device));
    cuda::check(cudaDeviceSynchronize());
    return attributes.device;
}

} // namespace

CallerRows::CallerRows(const RowView& view, Options options)
    : m_matrix{view.values, view.rows, view.columns, Location::Host, view.weights},
      m_options(std::move(options)) {
    validate({.k = 1}, view.rows, view.columns);
    if (view.values == nullptr)
        throw Error("The pointer to the values is null.");

    if (const std::optional<int> device = awaitOwner(view.values)) {
        if (m_options.engine != EngineKind::Auto && m_options.engine != EngineKind::Cuda) {
            throw Error("The rows are in a GPU's memory, which only the cuda engine reads. Choose "
                        "that engine, or copy them to the host.");
        }
        m_matrix.location = Location::Device;
        m_options.devices = {*device};
    }
    if (awaitOwner(view.weights)) {
        m_fetchedWeights.resize(view.rows);
        cuda::check(cudaMemcpy(m_fetchedWeights.data(), view.weights, view.rows * sizeof(float),
                               cudaMemcpyDefault));
    }
}

Matrix CallerRows::matrix() const {
    Matrix matrix = m_matrix;
    if (!m_fetchedWeights.empty())
        matrix.weights = m_fetchedWeights.data();
    return matrix;
}

} // namespace lloydscope::api
