#pragma once

#include <cmath>
#include <cstdint>

namespace lloydscope {

/// Sums of differences from the first value, so that an offset costs no digits.
struct PivotedSums {
    double first = 0;
    double sum = 0;
    double squares = 0;
    std::int64_t values = 0;
    std::int64_t gaps = 0;

    void add(double value) {
        if (!std::isfinite(value)) {
            ++gaps;
            return;
        }
        if (values++ == 0)
            first = value;
        sum += value - first;
        squares += (value - first) * (value - first);
    }
};

} // namespace lloydscope
