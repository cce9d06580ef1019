#pragma once

#include "core/cpu/Buffer.h"
#include "core/cpu/Kernels.h"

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

    /// Makes room for `count` points, all unset.
    void resizePoints(int count);
    /// Several threads may set different points at once.
    void setPoint(int index, const float* values);
    ScreenView view() const;

private:
    Matrix m_matrix;
    float m_scale;
    Buffer<float> m_points;
};

} // namespace lloydscope::cpu
