#include "core/kmeans/ScreenFrame.h"

#include "core/kmeans/Random.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {
namespace {

template <typename T>
T median(std::vector<T>& values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

} // namespace

std::vector<std::int64_t> screenSampleRows(std::int64_t rows) {
    // The centre's own noise then adds under 3 % to a row's squared length.
    std::vector<std::int64_t> sample(63);
    for (std::size_t index = 0; index < sample.size(); ++index)
        sample[index] = std::int64_t(randomBelow(rows, 0, 0, index));
    return sample;
}

ScreenFrame fitScreenFrame(const Matrix& sample) {
    const HostMatrix floats(sample, ElementType::Float32);
    ScreenFrame frame;
    std::vector<float> values(sample.rows);
    std::vector<double> reaches(sample.rows);
    for (int column = 0; column < sample.columns; ++column) {
        for (std::int64_t index = 0; index < sample.rows; ++index)
            values[index] = floats.row<float>(index)[column];
        const float centre = frame.centre.emplace_back(median(values));
        for (std::int64_t index = 0; index < sample.rows; ++index) {
            const double offset = double(floats.row<float>(index)[column]) - centre;
            reaches[index] = std::max(reaches[index], std::abs(offset));
        }
    }
    std::erase(reaches, 0.0);
    if (!reaches.empty())
        frame.scale = std::ldexp(1.0F, std::clamp(5 - std::ilogb(median(reaches)), -110, 120));
    return frame;
}

LeadingAxis findLeadingAxis(const Matrix& sample) {
    using Vector = std::vector<double>;
    const auto dot = [](const Vector& one, const Vector& other) {
        return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
    };
    const auto add = [](Vector& sum, double factor, const Vector& term) {
        for (std::size_t column = 0; column < sum.size(); ++column)
            sum[column] += factor * term[column];
    };
    std::vector<Vector> rows;
    Vector mean(sample.columns);
    for (std::int64_t index = 0; index < sample.rows; ++index) {
        const float* row = sample.row<float>(index);
        add(mean, 1 / double(sample.rows), rows.emplace_back(row, row + sample.columns));
    }
    double variance = 0;
    for (Vector& row : rows) {
        add(row, -1, mean);
        variance += dot(row, row);
    }

    // Power iteration, from the farthest row.
    LeadingAxis axis{std::ranges::max(rows, {}, [&](const Vector& row) { return dot(row, row); })};
    for (int round = 0; round < 4 && variance > 0; ++round) {
        Vector next(sample.columns);
        const double factor = 1 / std::sqrt(dot(axis.direction, axis.direction));
        for (const Vector& row : rows)
            add(next, factor * dot(row, axis.direction), row);
        const double length = std::sqrt(dot(next, next));
        axis = {Vector(sample.columns), length / variance};
        add(axis.direction, 1 / length, next);
    }
    return axis;
}

} // namespace lloydscope
