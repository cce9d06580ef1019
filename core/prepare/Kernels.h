#pragma once

#include "core/base/Memory.h"

#include <cstdint>

namespace lloydscope::prepare {

constexpr int lineBytes = 64;

/// `count` values, rounded up to whole cache lines.
template <typename T>
constexpr int wholeLanes(int count) {
    constexpr int perLine = lineBytes / sizeof(T);
    return (count + perLine - 1) / perLine * perLine;
}

/// A table for the kernels, filled with zeros. Its rows are padded to whole cache lines.
template <typename T>
class PaddedTable {
public:
    PaddedTable(std::int64_t rows, int columns)
        : m_lanes(wholeLanes<T>(columns)), m_values(rows * m_lanes, T(0)) {}

    /// The length of a row with its padding.
    int lanes() const { return m_lanes; }
    T* row(std::int64_t index) { return m_values.data() + index * m_lanes; }
    const T* row(std::int64_t index) const { return m_values.data() + index * m_lanes; }

private:
    int m_lanes;
    Buffer<T> m_values;
};

/// Some rows of a table, each with a weight.
template <typename T>
struct WeightedRows {
    const std::int32_t* rows;
    const T* values;
    std::int64_t count;
};

/// What roundToFloat() has seen at each place.
struct Extremes {
    double* minimum;
    double* maximum;
    /// The sum of what float32 would change; NaN after a value that is not finite.
    double* rounding;
};

/// The inner loops of preparation. Vector lanes run across independent sums, and no product is
/// fused, so every instruction set gives the same bits.
struct Kernels {
    /// Adds the weighted rows of `table` to `sum`, in order.
    void (*addRows)(double* sum, const double* table, int lanes, WeightedRows<double> weights);
    void (*addFloatRows)(float* sum, const float* table, int lanes, WeightedRows<float> weights);
    /// Adds `row`, weighted, to rows of `table`.
    void (*spreadRow)(const float* row, float* table, int lanes, WeightedRows<float> weights);
    /// Turns x into factor * ln(x + addend), within a few units of the last place. `addend` is 0 or
    /// 1, and the sum is above 0. The C library's logarithm differs between processors.
    void (*logarithms)(double* values, std::int64_t count, double addend, double factor);
    /// Whether all are finite. Turns -0 into 0, which is all that a sparse source can say.
    bool (*tidyFloats)(float* values, std::int64_t count);
    bool (*areFinite)(const double* values, std::int64_t count);
    /// Rounds values less their shifts to float32.
    void (*roundToFloat)(const double* values, const double* shifts, std::int64_t count,
                         Extremes extremes, float* target);
    void (*sumRows)(const float* values, std::int64_t rows, int columns, float* totals);
};

const Kernels& kernels();

} // namespace lloydscope::prepare
