#include "core/cpu/DirectScreen.h"

#include <cfloat>
#include <cmath>

namespace lloydscope::cpu {
namespace {

/// Brings typical rows to about 2^20, far from where squares overflow or underflow, but lets no
/// value of the matrix pass 2^126.
float chooseScale(const Matrix& matrix, const Survey& survey) {
    const auto largest = std::bit_cast<float>(std::ranges::max(survey.largest));
    if (largest == 0)
        return 1;
    constexpr int sampleSize = 15;
    std::vector<float> sizes;
    for (int index = 0; index < sampleSize; ++index) {
        float size = 0;
        const float* row = matrix.row(matrix.rows * index / sampleSize);
        for (int column = 0; column < matrix.columns; ++column)
            size = std::max(size, std::abs(row[column]));
        if (size > 0)
            sizes.push_back(size);
    }
    std::ranges::sort(sizes);
    const float typical = sizes.empty() ? largest : sizes[sizes.size() / 2];
    return std::ldexp(1.0F, std::min({20 - std::ilogb(typical), 125 - std::ilogb(largest), 126}));
}

// Let d be the real scaled distance, S the computed sum of D squares, u = 2^-24, L the lesser of D
// and stretchLength, and n = L + 5.
//
// - Rounding. A difference is rounded once and enters squared; its square is rounded at most once,
//   and at most L additions follow, in any order. Adding up the stretches in float64 costs less
//   than one more rounding, as there are fewer than 2^28 of them, and so does the way back to
//   float32. No term is negative, so together these change d^2 by a factor between (1 - u)^n and
//   (1 + u)^n, and d by less than exp(n u / 2 + n u^2).
// - Underflow. Scaling by a power of two is exact unless it underflows, which moves the row and the
//   point by at most sqrt(D) 2^-150 each. A square that underflows is off by at most 2^-150, which
//   moves sqrt(S) by at most sqrt(D) 2^-75 in all. Subnormal sums and differences are exact.
// - Overflow. No row overflows, so there is no NaN. If a point, a difference or a sum does, S is
//   infinite and the sum without that limit exceeds FLT_MAX, which the lower bound then uses.
//
// The factor exp((L / 2 + 20) u) has over 17 u to spare. That pays for the square root and the
// rounding of the bounds themselves, and for exactDistance's own error, which is below
// (D + 3) 2^-53 < 5 u: a centroid whose lower bound exceeds another's upper bound also has the
// greater exactDistance.
//
// The distances from a long row to all centroids tend to be nearly equal, so a factor that grew
// with D would leave most of them to exactDistance.
Margin directMargin(int columns) {
    const double factor = std::exp((std::min(columns, stretchLength) / 2.0 + 20) * 0x1p-24);
    return {float(1 / factor), float(factor), float(std::sqrt(columns) * 0x1p-74 * factor)};
}

} // namespace

DirectScreen::DirectScreen(const Matrix& matrix, const Survey& survey)
    : m_matrix(matrix), m_scale(chooseScale(matrix, survey)) {}

float DirectScreen::upperBound(double square) const {
    // The factor covers a float64 sum of 2^31 terms and the rounding to float32; FLT_MIN,
    // underflow.
    return float(std::sqrt(square) * m_scale * (1 + 0x1p-20) + FLT_MIN);
}

void DirectScreen::resizePoints(int count) {
    m_points = Buffer<float>(std::int64_t(count) * m_matrix.columns);
}

void DirectScreen::setPoint(int index, const float* values) {
    std::transform(values, values + m_matrix.columns,
                   &m_points[std::int64_t(index) * m_matrix.columns],
                   [scale = m_scale](float value) { return value * scale; });
}

ScreenView DirectScreen::view() const {
    return {.words = m_matrix.columns,
            .rows = m_matrix.values,
            .points = m_points.data(),
            .margin = directMargin(m_matrix.columns),
            .scale = m_scale};
}

} // namespace lloydscope::cpu
