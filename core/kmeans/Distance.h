#pragma once

#include "core/matrix/Matrix.h"

#include <array>
#include <cmath>
#include <cstdint>

namespace lloydscope {

LLOYDSCOPE_HOST_DEVICE inline double addExactTerm(double sum, double value, double centre) {
    const double difference = value - centre;
    return std::fma(difference, difference, sum);
}

/// The squared distance that defines every label. Faster arithmetic may only rule centroids out.
/// For values in float32's range it neither overflows nor underflows, and it is within a factor
/// 1 +- (columns + 3) * 2^-53 of the real-number value.
template <Real T>
LLOYDSCOPE_HOST_DEVICE double exactDistance(const T* row, const T* centroid, int columns) {
    double sum = 0;
    for (int column = 0; column < columns; ++column)
        sum = addExactTerm(sum, row[column], centroid[column]);
    return sum;
}

/// Whether a row's weight multiplies its distance, or only a weight of 0 does.
enum class Weights { Applied, AboveZero };

/// A squared distance times its row's weight. Null `weights` are all 1.
LLOYDSCOPE_HOST_DEVICE inline double weighted(double distance, const float* weights,
                                              std::int64_t row, Weights use = Weights::Applied) {
    return weights != nullptr && (use == Weights::Applied || weights[row] == 0)
               ? distance * weights[row]
               : distance;
}

/// A row's integer share in k-means++: its weighted distance to the nearest seed times `scale`,
/// a power of two that keeps the total of all rows below 2^62.
LLOYDSCOPE_HOST_DEVICE inline std::uint64_t seedWeight(double distance, double scale) {
    return std::uint64_t(std::int64_t(distance * scale));
}

/// In float64 and the same on every processor, but not in the order of additions that decides a
/// label.
template <Real T>
double squaredDistance(const T* one, const T* other, int columns) {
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

// The same between rows of two matrices, which are both float32 or both float64.

inline double exactDistance(const Matrix& one, std::int64_t row, const Matrix& other,
                            std::int64_t otherRow) {
    return withPointType(one.type, [&]<typename T>(T) {
        return exactDistance(one.row<T>(row), other.row<T>(otherRow), one.columns);
    });
}

inline double squaredDistance(const Matrix& one, std::int64_t row, const Matrix& other,
                              std::int64_t otherRow) {
    return withPointType(one.type, [&]<typename T>(T) {
        return squaredDistance(one.row<T>(row), other.row<T>(otherRow), one.columns);
    });
}

} // namespace lloydscope
