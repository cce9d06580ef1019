#include "core/analysis/ProjectRows.h"

#include "core/data/Memory.h"
#include "core/data/RowSample.h"
#include "core/data/Text.h"

#include <tbb/parallel_for.h>

#include <limits>

namespace lloydscope {

PointCloud projectRows(const Matrix& matrix, const Projection& projection, std::int64_t maxPoints,
                       Monitor& monitor) {
    const std::int64_t points = std::clamp<std::int64_t>(maxPoints, 0, matrix.rows);
    requireMemory(double(points) * 3 * sizeof(float), "Drawing " + formatCount(points, "row"));
    PointCloud cloud;
    cloud.projection = projection;
    if (points < matrix.rows)
        cloud.rows = sampleRows(matrix.rows, points);
    cloud.coordinates.reserve(3 * points);

    const auto project = [&](std::int64_t point) {
        // A sum of finite values can still pass float32's range.
        constexpr float largest = std::numeric_limits<float>::max();
        const auto position = projection.apply(matrix.row(cloud.row(point)));
        for (int axis = 0; axis < 3; ++axis)
            cloud.coordinates[3 * point + axis] = std::clamp(position[axis], -largest, largest);
    };
    const std::int64_t batch = 1 + (1 << 22) / (matrix.columns + 3);
    for (std::int64_t first = 0; first < points; first += batch) {
        monitor.report(Phase::Projecting, double(first) / double(points));
        const std::int64_t end = std::min(points, first + batch);
        cloud.coordinates.resize(3 * end);
        tbb::parallel_for(first, end, project);
    }
    monitor.report(Phase::Projecting, 1);
    return cloud;
}

PointCloud samplePoints(const PointCloud& cloud, std::int64_t maxPoints) {
    if (cloud.size() <= maxPoints)
        return cloud;
    PointCloud sample;
    sample.projection = cloud.projection;
    for (const std::int64_t point : sampleRows(cloud.size(), maxPoints)) {
        const auto position = cloud.coordinates.begin() + 3 * point;
        sample.coordinates.insert(sample.coordinates.end(), position, position + 3);
        sample.rows.push_back(cloud.row(point));
    }
    return sample;
}

} // namespace lloydscope
