#include "core/cpu/search/Screens.h"

#include "core/kmeans/Random.h"

#include <cfloat>
#include <cmath>
#include <numbers>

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
    RowReader<float> rows(matrix);
    for (int index = 0; index < sampleSize; ++index) {
        float size = 0;
        const float* row = rows[matrix.rows * index / sampleSize];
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

// Both screens see float64 rows and points rounded to float32. That moves a row x by at most
// u |x| + sqrt(D) 2^-150, and a point c likewise. As |c| <= |x| + d, their distance d changes by at
// most 2 u |x| + u d + sqrt(D) 2^-149, and no row is longer than the columns' largest values taken
// together. What exactDistance loses by underflow is far less than the last term.
float roundingOf(const Matrix& matrix, const Survey& survey, float scale) {
    if (matrix.type != ElementType::Float64)
        return 0;
    double square = 0;
    for (const std::uint32_t bits : survey.largest)
        square += std::pow(double(std::bit_cast<float>(bits)), 2);
    const double change = std::sqrt(square) * 0x1p-23 + std::sqrt(matrix.columns) * 0x1p-149;
    return float(1.01 * change * scale + FLT_MIN);
}

Margin widened(const Margin& margin, float rounding) {
    if (rounding == 0)
        return margin;
    return {margin.below * (1 - 0x1p-22F), margin.above * (1 + 0x1p-22F),
            1.001F * (margin.offset + rounding)};
}

// The integer screen's bound. In integer units, let x and c be a row and a point, and q and p their
// rounded forms. The kernel finds |q - p|^2 / 2 to within 1, in integers. By the triangle
// inequality
//
//     | |x - c| - |q - p| |  <=  |x - q| + |c - p|,
//
// and both residuals are measured while rounding. What remains:
//
// - A row is centred and scaled in float32, which moves it by at most 2^-23 of its length (and
//   sqrt(D) 2^-150 by underflow): under 0.004. A point, in float64, moves by far less.
// - A row's squared length and residual are float32 sums of D <= 2^16 terms: right to 0.4 %. So a
//   stored row is shorter than 32,100. One that fails the test, by overflow too, is marked instead,
//   and gets the bounds 0 and infinity.
// - A point beyond the radius 32,400 is pulled straight in to it. That brings it no farther from
//   any stored row, so lower bounds hold. It yields no upper bound.
// - Rounding adds at most sqrt(D) / 2 <= 128 to a length. So all are at most 32,768, points' less,
//   and neither a dot product nor |q - p|^2 / 2 overflows.
// - The factors 1 +- 2^-20 pay for the conversion to float32, the square root, the rounding of the
//   bounds themselves and exactDistance's own error of (D + 3) 2^-53.

constexpr int mostColumns = 1 << 16;
constexpr double pointRadius = 32400;

/// A distance from the centre that nearly all rows lie within, but no outlier stretches.
double fitRadius(const Matrix& matrix, const std::vector<float>& centre) {
    std::vector<double> lengths(std::clamp((1 << 20) / matrix.columns, 32, 512));
    RowReader<float> rows(matrix);
    for (std::size_t index = 0; index < lengths.size(); ++index) {
        const float* row = rows[std::int64_t(randomBelow(matrix.rows, 0, 1, index))];
        double square = 0;
        for (int column = 0; column < matrix.columns; ++column) {
            const double offset = double(row[column]) - centre[column];
            square += offset * offset;
        }
        lengths[index] = std::sqrt(square);
    }
    std::erase(lengths, 0.0);
    if (lengths.empty())
        return 0;
    std::ranges::sort(lengths);
    return std::min(1.2 * lengths[lengths.size() * 99 / 100], 16 * lengths[lengths.size() / 2]);
}

} // namespace

DirectScreen::DirectScreen(const Matrix& matrix, const Survey& survey)
    : m_matrix(matrix),
      m_scale(chooseScale(matrix, survey)),
      m_rounding(roundingOf(matrix, survey, m_scale)) {}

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

ScreenView DirectScreen::view(const Matrix& rows) const {
    return {.words = m_matrix.columns,
            .rows = rows.values,
            .points = m_points.data(),
            .margin = widened(directMargin(m_matrix.columns), m_rounding),
            .scale = m_scale};
}

bool IntegerScreen::suits(const Matrix& matrix) {
    return matrix.columns >= 8 && matrix.columns <= mostColumns && matrix.rows >= 1024;
}

std::unique_ptr<IntegerScreen> IntegerScreen::make(RowBlocks& blocks, const Kernels& kernels,
                                                   std::vector<float> centre,
                                                   const DirectScreen& direct, Monitor& monitor) {
    const Matrix& matrix = blocks.matrix();
    const float scale = direct.scale();
    const std::int64_t padded = matrix.columns + matrix.columns % 2;
    const double radius = fitRadius(matrix, centre);
    // Within these limits the factor and the margin are normal floats.
    const auto isModerate = [](double value) { return value > 0x1p-100 && value < 0x1p100; };
    if (!isModerate(radius) || !isModerate(radius * scale) ||
        !canSpare(double(matrix.rows * padded) * sizeof(std::int16_t)))
        return nullptr;

    auto screen = std::make_unique<IntegerScreen>();
    screen->m_centre = std::move(centre);
    screen->m_rounding = direct.rounding();
    screen->m_factor = float(integerRowRadius / radius);
    screen->m_unit = double(scale) / screen->m_factor;
    screen->m_rows = Buffer<std::int16_t>(matrix.rows * padded);
    std::vector<float> residuals(blocks.count());
    blocks.forEach(2, &monitor, [&](const Block& block, const Worker& worker) {
        residuals[block.index] =
            kernels.quantise(blocks.rowsOf(block, worker).all(), screen->m_centre.data(),
                             screen->m_factor, &screen->m_rows[block.first * padded]);
    });
    screen->m_rowResidual = std::sqrt(std::ranges::max(residuals));
    return screen;
}

void IntegerScreen::resizePoints(int count) {
    m_points = Buffer<std::int16_t>(std::int64_t(count) * 2 * words());
    m_halfSquares.assign(count, 0);
    m_clipped.assign(count, 0);
    m_pointResiduals.assign(count, 0);
}

void IntegerScreen::setPoint(int index, const float* values) {
    const int columns = int(m_centre.size());
    const auto offset = [&](int column) { return double(values[column]) - m_centre[column]; };
    double square = 0;
    for (int column = 0; column < columns; ++column)
        square += offset(column) * offset(column);
    const bool clipped = std::sqrt(square) * m_factor > pointRadius;
    const double factor = clipped ? pointRadius / std::sqrt(square) : m_factor;

    std::int16_t* point = &m_points[std::int64_t(index) * 2 * words()];
    point[2 * words() - 1] = 0;
    std::int32_t wholeSquare = 0;
    double residual = 0;
    for (int column = 0; column < columns; ++column) {
        const double scaled = offset(column) * factor;
        const auto whole = std::int32_t(scaled + std::copysign(0.5, scaled));
        point[column] = std::int16_t(-whole);
        wholeSquare += whole * whole;
        residual += (scaled - whole) * (scaled - whole);
    }
    m_halfSquares[index] = wholeSquare / 2;
    m_clipped[index] = clipped ? 1 : 0;
    m_pointResiduals[index] = std::sqrt(residual);
}

ScreenView IntegerScreen::view() const {
    const double residuals = 1.01 * (m_rowResidual + std::ranges::max(m_pointResiduals)) + 0.01;
    const double rootUnit = std::numbers::sqrt2 * m_unit;
    return {.integer = true,
            .words = words(),
            .rows = m_rows.data(),
            .points = m_points.data(),
            .margin = widened({float(rootUnit * (1 - 0x1p-20)), float(rootUnit * (1 + 0x1p-20)),
                               float(residuals * m_unit)},
                              m_rounding),
            .halfSquares = m_halfSquares.data(),
            .clipped = std::ranges::max(m_clipped) != 0 ? m_clipped.data() : nullptr};
}

} // namespace lloydscope::cpu
