#pragma once

#include "core/kmeans/HostDevice.h"

#include <cmath>
#include <cstdint>

namespace lloydscope {

LLOYDSCOPE_HOST_DEVICE inline double addExactTerm(double sum, double value, double centre) {
    const double difference = value - centre;
    return std::fma(difference, difference, sum);
}

/// The squared distance that defines every label. Faster arithmetic may only rule centroids out.
/// For finite floats it neither overflows nor underflows, and it is within a factor
/// 1 +- (columns + 3) * 2^-53 of the real-number value.
LLOYDSCOPE_HOST_DEVICE inline double exactDistance(const float* row, const float* centroid,
                                                   int columns) {
    double sum = 0;
    for (int column = 0; column < columns; ++column)
        sum = addExactTerm(sum, row[column], centroid[column]);
    return sum;
}

/// A squared distance times its row's weight. Null `weights` are all 1.
LLOYDSCOPE_HOST_DEVICE inline double weighted(double distance, const float* weights,
                                              std::int64_t row) {
    return weights != nullptr ? distance * weights[row] : distance;
}

/// A row's integer share in k-means++: its weighted distance to the nearest seed times `scale`,
/// a power of two that keeps the total of all rows below 2^62.
LLOYDSCOPE_HOST_DEVICE inline std::uint64_t seedWeight(double distance, double scale) {
    return std::uint64_t(std::int64_t(distance * scale));
}

} // namespace lloydscope
