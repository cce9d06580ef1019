#include "core/prepare/Precision.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace lloydscope::prepare {
namespace {

/// Rows within so many steps of float32 count as too near for it.
constexpr double nearSteps = 4;
/// Rows within so many differ only by float64's own rounding, and count as equal.
constexpr double equalSteps = 0x1p-26;
/// A row is crowded if one in so many of the sample's rows are too near to it, and as many crowded
/// rows blur the sample.
constexpr int rowsPerNeighbour = 256;
/// K-means resolves float32's steps only if nearly all rows have a neighbour within so many.
constexpr double fineSteps = 256;

/// The distance between the two floats around a value.
double floatStep(double value) {
    return std::ldexp(1.0, std::max(value == 0 ? -126 : std::ilogb(value), -126) - 23);
}

double squaredGap(std::span<const double> one, std::span<const double> other) {
    return std::transform_reduce(one.begin(), one.end(), other.begin(), 0.0, std::plus(),
                                 [](double a, double b) { return (a - b) * (a - b); });
}

/// Whether all rows but a few outliers have another within `reach`.
bool areAllClose(std::span<const double> values, int columns, double reach) {
    const std::int64_t rows = std::ssize(values) / columns;
    std::int64_t spare = std::min(rows / 2, std::max<std::int64_t>(4, rows / 32));
    for (std::int64_t row = 0; row < rows && spare >= 0; ++row) {
        std::int64_t other = 0;
        while (
            other < rows &&
            (other == row || squaredGap(values.subspan(row * columns, columns),
                                        values.subspan(other * columns, columns)) > reach * reach))
            ++other;
        spare -= other == rows ? 1 : 0;
    }
    return spare >= 0;
}

} // namespace

PrecisionSample::PrecisionSample(const DatasetInfo& info) : m_columns(info.columns()) {
    // Rows that are left out for their gaps may not be known yet, so they only thin the sample.
    const bool isFiltered = !info.recipe.where.empty() || info.recipe.within;
    m_sourceRows = sampleRows(isFiltered ? info.rows() : info.source.rows,
                              std::clamp((1 << 18) / m_columns, 16, 1024));
    if (isFiltered) {
        for (std::int64_t& row : m_sourceRows)
            row = info.sourceRow(row);
    }
    m_isTaken.resize(m_sourceRows.size());
    m_values.resize(m_sourceRows.size() * m_columns);
}

void PrecisionSample::offer(std::int64_t firstRow, std::int64_t count, const double* values) {
    for (auto row = std::ranges::lower_bound(m_sourceRows, firstRow);
         row != m_sourceRows.end() && *row < firstRow + count; ++row) {
        const std::int64_t place = row - m_sourceRows.begin();
        std::copy_n(values + (*row - firstRow) * m_columns, m_columns,
                    &m_values[place * m_columns]);
        m_isTaken[place] = 1;
    }
}

void PrecisionSample::gather(Communicator& ranks) {
    std::vector<double> taken;
    for (std::int64_t place = 0; place < std::ssize(m_isTaken); ++place) {
        if (m_isTaken[place] != 0)
            std::copy_n(&m_values[place * m_columns], m_columns, std::back_inserter(taken));
    }
    m_values = ranks.join(std::move(taken));
    m_sourceRows.clear();
}

double PrecisionSample::median(int column) const {
    std::vector<double> values(rows());
    for (std::int64_t row = 0; row < rows(); ++row)
        values[row] = m_values[row * m_columns + column];
    std::ranges::sort(values);
    return values.empty() ? 0 : values[values.size() / 2];
}

bool PrecisionSample::needsFloat64(std::span<const double> shift) const {
    std::vector<double> values = m_values;
    std::vector<bool> rounded(m_columns);
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
        const double value = values[cell] -= shift[cell % m_columns];
        if (double(float(value)) != value)
            rounded[cell % m_columns] = true;
    }
    return isBlurred(values, rounded, equalSteps, nearSteps);
}

bool PrecisionSample::areFarApart() const {
    // Rounding has moved each row by up to half a step, and may have doubled or halved its step.
    return !isBlurred(m_values, std::vector(m_columns, true), -1, 2 * (nearSteps + 2));
}

bool PrecisionSample::isBlurred(std::span<const double> values, const std::vector<bool>& rounded,
                                double least, double most) const {
    const auto rowAt = [&](std::int64_t row) { return values.subspan(row * m_columns, m_columns); };
    // A row's step, over the columns in which it differs from another; or over all, without one.
    const auto stepOf = [&](std::span<const double> row, std::span<const double> other) {
        double square = 0;
        for (int column = 0; column < m_columns; ++column) {
            if (rounded[column] && (other.empty() || row[column] != other[column]))
                square += floatStep(row[column]) * floatStep(row[column]);
        }
        return std::sqrt(square);
    };
    // Only rows that are near in their sums, which are sorted, can be near at all.
    std::vector<std::pair<double, std::int64_t>> sums(rows());
    for (std::int64_t row = 0; row < rows(); ++row)
        sums[row] = {std::reduce(rowAt(row).begin(), rowAt(row).end()), row};
    std::ranges::sort(sums);

    const std::int64_t enough = std::max<std::int64_t>(1, rows() / rowsPerNeighbour);
    std::int64_t paired = 0;
    std::int64_t crowded = 0;
    double largestStep = 0;
    for (const auto& [sum, own] : sums) {
        const std::span row = rowAt(own);
        const double ownStep = stepOf(row, {});
        const double size =
            std::sqrt(std::transform_reduce(row.begin(), row.end(), row.begin(), 0.0));
        const double reach =
            (2 * most * ownStep + size * m_columns * 0x1p-50) * std::sqrt(m_columns);
        std::int64_t near = 0;
        for (auto other = std::ranges::lower_bound(sums, std::pair(sum - reach, std::int64_t(0)));
             near < enough && other != sums.end() && other->first <= sum + reach; ++other) {
            const double distance = std::sqrt(squaredGap(row, rowAt(other->second)));
            if (other->second == own || distance > most * ownStep)
                continue;
            // Rounded rows may be equal where the source's are not.
            const double step = least < 0 ? ownStep : stepOf(row, rowAt(other->second));
            if (distance > least * step && distance <= most * step) {
                ++near;
                largestStep = std::max(largestStep, step);
            }
        }
        paired += near > 0 ? 1 : 0;
        crowded += near == enough ? 1 : 0;
    }
    return paired > 0 && (crowded >= enough || 2 * paired >= rows()) &&
           areAllClose(values, m_columns, fineSteps * most / nearSteps * largestStep);
}

} // namespace lloydscope::prepare
