#pragma once

#include "core/cuda/runtime/DeviceRows.h"

// Two points lie at least as far apart as their heights along any axis. Where one axis holds most
// of the variance, as brightness does in images, a row need meet only the centroids of about its
// own height. So the centroids are sorted by height, and the rows by their windows in that order.

namespace lloydscope::cuda {

class AxisOrder {
public:
    AxisOrder(Gpu& gpu, DeviceRows& rows) : m_gpu(gpu), m_rows(rows) {}

    /// Finds the leading axis of a sample, and returns whether it is worth sorting by.
    bool fit(int k);
    /// What begin() takes for each row of the matrix.
    static constexpr int bytesPerRow = 2 * sizeof(float);
    /// Measures the rows' heights, for lists of up to `sliceRows`. Throws Cancelled or GpuFull.
    void begin(int k, std::int64_t sliceRows, const DeviceFrame& frame, Monitor& monitor);
    void release() noexcept;

    const AxisWindows& windows() const { return m_windows; }
    /// The centroid in each place, once they are sorted.
    std::uint32_t* members() const { return m_members.data(); }

    /// See HalfCentroids.
    const std::uint8_t* twins() const { return m_twins.data(); }

    void sortCentroids(const Query& query);
    /// Returns the rows in an order in which neighbours have like windows, and sets those of
    /// windows(). Both last until the next call. Any `values` are copied to `sortedValues` in step.
    RowSet sortRows(const Query& query, RowSet rows, const float* values = nullptr,
                    float* sortedValues = nullptr);

private:
    Gpu& m_gpu;
    DeviceRows& m_rows;
    DeviceFrame m_frame;
    AxisWindows m_windows;

    DeviceArray<double> m_axis{m_gpu};
    DeviceArray<float> m_rowHeights{m_gpu};
    DeviceArray<float> m_reaches{m_gpu};
    /// By cluster, and then by place.
    DeviceArray<float> m_centroidHeights{m_gpu};
    DeviceArray<std::uint32_t> m_members{m_gpu};
    DeviceArray<std::uint8_t> m_twins{m_gpu};
    DeviceArray<std::uint32_t> m_buckets{m_gpu};
    DeviceArray<std::uint32_t> m_sortedRows{m_gpu};
    DeviceArray<Window> m_tileWindows{m_gpu};
};

} // namespace lloydscope::cuda
