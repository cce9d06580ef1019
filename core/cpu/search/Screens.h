#pragma once

#include "core/base/Memory.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/runtime/RowBlocks.h"

namespace lloydscope::cpu {

/// Bounds distances by float32 sums of squared differences, read straight from the matrix. Its
/// error is relative to the distance itself, so it decides all but near ties on any data.
class DirectScreen {
public:
    /// `survey` is that of the matrix, and found it finite.
    DirectScreen(const Matrix& matrix, const Survey& survey);

    /// A power of two. All the engine's bounds are on distances times this.
    float scale() const { return m_scale; }
    /// An upper bound, scaled, for a squared distance that was computed in float64.
    float upperBound(double square) const;
    /// How much a scaled distance may change, besides its own last bits, when a float64 row and a
    /// point are rounded to float32. It is 0 for other rows.
    float rounding() const { return m_rounding; }

    /// Makes room for `count` points, all unset.
    void resizePoints(int count);
    /// Several threads may set different points at once.
    void setPoint(int index, const float* values);
    /// For some of the rows, in float32.
    ScreenView view(const Matrix& rows) const;

private:
    Matrix m_matrix;
    float m_scale;
    float m_rounding;
    Buffer<float> m_points;
};

/// Bounds distances by exact dot products of rows and points rounded to int16. It reads half the
/// bytes of the direct screen and needs a quarter of its operations, but its error is relative to
/// the spread of the data.
class IntegerScreen {
public:
    /// Whether the copy of the rows is likely to pay for itself.
    static bool suits(const Matrix& matrix);
    /// Copies the rows, seen from `centre`. Returns null if the copy cannot be spared or the rows
    /// have no usable spread.
    static std::unique_ptr<IntegerScreen> make(RowBlocks& blocks, const Kernels& kernels,
                                               std::vector<float> centre,
                                               const DirectScreen& direct, Monitor& monitor);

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
    float m_rounding = 0;    ///< The direct screen's.

    Buffer<std::int16_t> m_points;
    std::vector<std::int32_t> m_halfSquares;
    std::vector<std::uint8_t> m_clipped;
    std::vector<double> m_pointResiduals;
};

/// The screens of a matrix, which seeding and iterating use in turn.
struct Screens {
    DirectScreen direct;
    std::unique_ptr<IntegerScreen> integer = nullptr; ///< Null where it would not help.

    void resizePoints(int count) {
        direct.resizePoints(count);
        if (integer)
            integer->resizePoints(count);
    }

    /// `point` is one row, of the matrix's pointType().
    void setPoint(int index, const Matrix& point) {
        RowReader<float> rounded(point);
        const float* values = rounded[0];
        direct.setPoint(index, values);
        if (integer)
            integer->setPoint(index, values);
    }
};

} // namespace lloydscope::cpu
