#include "core/cuda/FarthestRows.h"

#include "core/cuda/RowPasses.h"

#include <algorithm>

namespace lloydscope::cuda {

std::vector<FarRow> findFarthestRows(Gpu& gpu, DeviceRows& rows, const float* centroids,
                                     const std::int32_t* labels, int count, Monitor& monitor) {
    const Matrix& matrix = rows.matrix();
    const std::int64_t chunkCount = divideUp(matrix.rows, chunkRows);
    auto* distances =
        reinterpret_cast<double*>(rows.scratch((matrix.rows + chunkCount) * sizeof(double)));
    rows.measure(centroids, labels, true, distances, monitor);
    findChunkMaxima(gpu, distances, nullptr, matrix.rows, distances + matrix.rows);
    gpu.finish(monitor);

    // The `count` farthest rows lie in the `count` chunks that reach farthest.
    std::vector<double> values(chunkCount);
    gpu.read(distances + matrix.rows, std::span(values));
    std::vector<FarRow> chunks;
    for (std::int64_t chunk = 0; chunk < chunkCount; ++chunk) {
        if (values[chunk] > 0)
            chunks.push_back({chunk * chunkRows, values[chunk]});
    }
    keepFarthest(chunks, count);
    const double least = std::ssize(chunks) == count ? chunks.back().distance : 0;

    std::vector<FarRow> far;
    for (const FarRow& chunk : chunks) {
        monitor.throwIfCancelled();
        values.resize(std::min<std::int64_t>(chunkRows, matrix.rows - chunk.row));
        gpu.read(distances + chunk.row, std::span(values));
        for (std::int64_t index = 0; index < std::ssize(values); ++index) {
            if (values[index] > 0 && values[index] >= least)
                far.push_back({chunk.row + index, values[index]});
        }
        if (std::ssize(far) > 4 * std::int64_t(count))
            keepFarthest(far, count);
    }
    keepFarthest(far, count);
    return far;
}

} // namespace lloydscope::cuda
