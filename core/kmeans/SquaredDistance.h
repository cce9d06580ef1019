#pragma once

#include <array>

namespace lloydscope {

/// In float64 and the same on every processor, but not in the order of additions that decides a
/// label.
inline double squaredDistance(const float* one, const float* other, int columns) {
    const auto square = [&](int column) {
        const double difference = double(one[column]) - double(other[column]);
        return difference * difference;
    };
    double sum = 0;
    int first = 0;
    // Separate sums let the compiler use vectors without changing the order of additions.
    if (constexpr int lanes = 8; columns >= lanes) {
        std::array<double, lanes> sums{};
        for (; first + lanes <= columns; first += lanes) {
            for (int lane = 0; lane < lanes; ++lane)
                sums[lane] += square(first + lane);
        }
        for (const double part : sums)
            sum += part;
    }
    for (; first < columns; ++first)
        sum += square(first);
    return sum;
}

} // namespace lloydscope
