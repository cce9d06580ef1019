#include "core/kmeans/HostEngine.h"

#include "core/data/Error.h"

namespace lloydscope {

HostEngine::HostEngine(const Matrix& matrix) : m_matrix(matrix) {
    if (matrix.location != Location::Host)
        throw Error("The matrix is in GPU memory, which only the cuda engine can read.");
}

std::vector<float> HostEngine::copyRows(std::span<const std::int64_t> rows) {
    std::vector<float> values;
    values.reserve(rows.size() * columns());
    for (const std::int64_t row : rows)
        values.insert(values.end(), m_matrix.row(row), m_matrix.row(row + 1));
    return values;
}

} // namespace lloydscope
