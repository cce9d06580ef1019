#include "core/api/CallerRows.h"

#include "core/base/Error.h"
#include "core/cuda/runtime/GpuStatus.h"
#include "core/pipeline/engines/GpuAccelerator.h"

namespace lloydscope::api {

CallerRows::CallerRows(const RowView& view, Options options)
    : m_matrix{view.values, view.rows, view.columns, Location::Host, view.weights},
      m_options(std::move(options)) {
    validate({.k = 1}, view.rows, view.columns);
    if (view.values == nullptr)
        throw Error("The pointer to the values is null.");

    if (const std::optional<int> device = cuda::awaitOwner(view.values)) {
        if (!mayUseGpu(m_options)) {
            throw Error("The rows are in a GPU's memory, which only the cuda engine reads. Choose "
                        "that engine, or copy them to the host.");
        }
        m_matrix.location = Location::Device;
        m_options.devices = {*device};
    }
    m_fetchedWeights = cuda::fetchFromGpu(view.weights, view.rows);
}

Matrix CallerRows::matrix() const {
    Matrix matrix = m_matrix;
    if (!m_fetchedWeights.empty())
        matrix.weights = m_fetchedWeights.data();
    return matrix;
}

} // namespace lloydscope::api
