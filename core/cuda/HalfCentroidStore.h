#pragma once

#include "core/cuda/Screen.h"

namespace lloydscope::cuda {

/// Owns the memory of HalfCentroids.
class HalfCentroidStore {
public:
    explicit HalfCentroidStore(Gpu& gpu) : m_values(gpu), m_biases(gpu) {}

    /// The caller sets `norms`.
    HalfCentroids reserve(HalfCentroids::Layout layout, int k, int padding, int columns) {
        HalfCentroids half;
        half.layout = layout;
        half.paddedK = int(roundUp(k, padding));
        half.paddedColumns = int(roundUp(columns, 64));
        half.members.capacity = k;
        half.values = m_values.resize(std::size_t(half.paddedK) * half.paddedColumns);
        half.biases = m_biases.resize(half.paddedK);
        return half;
    }

    void release() {
        m_values.release();
        m_biases.release();
    }

private:
    DeviceArray<std::uint16_t> m_values;
    DeviceArray<float> m_biases;
};

} // namespace lloydscope::cuda
