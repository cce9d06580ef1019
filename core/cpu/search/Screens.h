#pragma once

#include "core/cpu/Buffer.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/RowBlocks.h"

namespace lloydscope::cpu {

/// Bounds distances by exact dot products of rows and points rounded to int16. It reads half the
/// bytes of the direct screen and needs a quarter of its operations, but its error is relative to
/// the spread of the data.
class IntegerScreen {
public:
    /// Whether the copy of the rows is likely to pay for itself.
    static bool suits(const Matrix& matrix);
    /// Copies the rows, seen from `centre`. Returns null if the copy cannot be spared or the rows
    /// have no usable spread. `scale` is the direct screen's.
    static std::unique_ptr<IntegerScreen> make(RowBlocks& blocks, const Kernels& kernels,
                                               std::vector<float> centre, float scale,
                                               Monitor& monitor);

    /// Makes room for `count` points, all unset.
    void resizePoints(int count);
    /// Several threads may set different points at once.
    void setPoint(int index, const float* values);
    /// Valid until a point is set.
    ScreenView view() const;

private:
    int words() const { return int(m_centre.size() + 1) / 2; }

    std::vector<float> m_centre;
    float m_factor = 1; ///< Integer units to one of the matrix.
    double m_unit = 1;  ///< Units of the bounds to an integer one.
    Buffer<std::int16_t> m_rows;
    float m_rowResidual = 0; ///< The most that rounding moved a row.

    Buffer<std::int16_t> m_points;
    std::vector<std::int32_t> m_halfSquares;
    std::vector<std::uint8_t> m_clipped;
    std::vector<double> m_pointResiduals;
};

} // namespace lloydscope::cpu
