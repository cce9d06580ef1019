#include "core/analysis/RowDistances.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <tbb/parallel_for.h>

#include <cmath>

namespace lloydscope {

std::vector<double> rowDistances(const Matrix& matrix, std::span<const std::int32_t> labels,
                                 std::span<const float> centroids, Monitor& monitor) {
    requireMemory(double(matrix.rows) * sizeof(double),
                  "Measuring the distances of " + formatCount(matrix.rows, "row"));
    std::vector<double> distances;
    distances.reserve(matrix.rows);
    const std::int64_t columns = matrix.columns;
    const std::int64_t batch = 1 + (1 << 23) / (columns + 8);
    for (std::int64_t first = 0; first < matrix.rows; first += batch) {
        monitor.report(Phase::Preparing, double(first) / double(matrix.rows));
        const std::int64_t end = std::min(matrix.rows, first + batch);
        distances.resize(end);
        tbb::parallel_for(first, end, [&](std::int64_t row) {
            distances[row] = std::sqrt(squaredDistance(
                matrix.row(row), &centroids[labels[row] * columns], matrix.columns));
        });
    }
    return distances;
}

} // namespace lloydscope
