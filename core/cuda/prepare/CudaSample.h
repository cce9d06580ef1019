#pragma once

#include "core/cuda/runtime/Gpu.h"
#include "core/prepare/DeviceSource.h"

namespace lloydscope::cuda {

class CudaSample final : public prepare::DeviceSample {
public:
    /// Leaves the values unset. Throws GpuFull.
    CudaSample(Gpu& gpu, std::int64_t rows, int columns)
        : m_gpu(gpu), m_rows(rows), m_columns(columns) {
        m_values.resize(rows * columns);
    }

    /// In GPU memory.
    float* row(std::int64_t index) const { return m_values.data() + index * m_columns; }

    std::vector<double> addUpColumns(double factor, Monitor& monitor) override;
    prepare::PaddedTable<double> scatter(std::span<const double> means,
                                         const prepare::PaddedTable<double>* basis,
                                         Monitor& monitor) override;
    prepare::PaddedTable<double> scatterInBands(std::span<const float> start,
                                                const prepare::PaddedTable<float>& basis,
                                                std::int64_t bandRows, Monitor& monitor) override;

private:
    prepare::PaddedTable<double> readImage(int lanes, Monitor& monitor);

    Gpu& m_gpu;
    std::int64_t m_rows;
    int m_columns;
    DeviceArray<float> m_values{m_gpu};
    DeviceArray<double> m_image{m_gpu};

    DeviceArray<double> m_means{m_gpu};
    DeviceArray<double> m_basis{m_gpu};
    DeviceArray<double> m_scores{m_gpu};

    DeviceArray<float> m_start{m_gpu};
    DeviceArray<float> m_floatBasis{m_gpu};
    DeviceArray<float> m_floatScores{m_gpu};
    DeviceArray<float> m_bandImages{m_gpu};
};

} // namespace lloydscope::cuda
