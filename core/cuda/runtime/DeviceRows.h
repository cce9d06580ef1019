#pragma once

#include "core/cuda/runtime/SlabPool.h"
#include "core/cuda/runtime/StagedCopy.h"
#include "core/cuda/search/Screen.h"
#include "core/kmeans/ClusterSums.h"
#include "core/kmeans/ScreenFrame.h"

namespace lloydscope::cuda {

/// The values of float32 points on the host, for a copy to the GPU.
inline std::span<const float> floatsOf(const Matrix& points) {
    return {points.row<float>(0), std::size_t(points.size())};
}

inline HostMatrix readPoints(const DeviceArray<float>& values, int columns) {
    HostMatrix points(std::ssize(values) / columns, columns);
    values.read(0, {points.row<float>(0), values.size()});
    return points;
}

/// An engine's rows as its kernels reach them, and what is derived from them alone.
class DeviceRows {
public:
    /// Uploads or streams a host matrix, or refers to a device matrix.
    DeviceRows(Gpu& gpu, StagedCopy& copy, const Matrix& matrix, const CudaTuning& tuning,
               Monitor& monitor);

    /// Its weights are the GPU's too. Streamed rows are here in host memory, and slow to read.
    const Matrix& matrix() const { return m_matrix; }
    std::span<const float> hostWeights() const { return m_given.allWeights(); }
    /// Null unless the rows are streamed.
    SlabPool* pool() const { return m_pool.get(); }

    /// Starts afresh, since the owner of a device matrix may have changed it between runs.
    Survey survey(Monitor& monitor);
    HostMatrix copyRows(std::span<const std::int64_t> rows);
    /// Made on first use after a survey.
    const HalfRows& halfRows(Monitor& monitor);
    /// Room for so many half-precision rows, for the caller to fill. It replaces halfRows().
    HalfRows reserveHalfRows(std::int64_t rows);
    /// The memory of halfRows() for another use, which spares a large allocation.
    std::uint16_t* borrowHalfValues(std::int64_t count);
    /// Frees that memory if the rows are too short to be sure of a half-precision copy.
    void returnHalfValues() noexcept;

    /// Calls `work` for each slab of streamed rows, in any order; else once for all rows.
    void forEachSlab(const SlabWork& work);
    /// The same for ranges of up to `values` values, or one row, and waits between them.
    void forEachSlice(std::int64_t values, Monitor& monitor, const SlabWork& launch);
    /// measureDistances for all rows.
    void measure(const float* points, const std::int32_t* labels, bool isWeighted,
                 double* distances, Monitor& monitor);

    /// At least `bytes` of memory, whose contents last until the next call. Seeding, the log of
    /// moves and the search for far rows each need some bytes per row, but never at the same time.
    std::byte* scratch(std::size_t bytes) { return m_scratch.resize(bytes); }
    /// Frees the scratch memory if it is well above the `bytes` needed from now on.
    void trimScratch(std::size_t bytes) {
        if (m_scratch.capacity() > bytes + (1 << 20))
            m_scratch.release();
    }

private:
    Gpu& m_gpu;
    Matrix m_given;
    Matrix m_matrix;
    std::unique_ptr<SlabPool> m_pool;
    HalfRows m_half;
    DeviceArray<std::byte> m_values{m_gpu};
    DeviceArray<float> m_weights{m_gpu, 0.1};
    DeviceArray<std::uint16_t> m_halfValues{m_gpu};
    DeviceArray<RowNorms> m_norms{m_gpu};
    DeviceArray<float> m_centre{m_gpu};
    DeviceArray<std::int64_t> m_indices{m_gpu};
    DeviceArray<float> m_copies{m_gpu};
    DeviceArray<std::byte> m_findings{m_gpu};
    DeviceArray<std::byte> m_scratch{m_gpu, 0.1};
};

} // namespace lloydscope::cuda
