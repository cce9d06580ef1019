#pragma once

#include "core/base/HostDevice.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>

namespace lloydscope::prepare {

/// e to the power of `x`, which is cut to ±700, to 14 digits. The C library's differs between
/// processors.
LLOYDSCOPE_HOST_DEVICE inline double exponential(double x) {
    constexpr double rounder = 0x1.8p52;
    x = std::clamp(x, -700.0, 700.0);
    const double rounded = x * std::numbers::log2e + rounder;
    const double rest = x - (rounded - rounder) * std::numbers::ln2;
    double sum = 1;
    for (int term = 11; term > 0; --term)
        sum = 1 + sum * rest * (1.0 / term);
    return sum * std::bit_cast<double>((std::bit_cast<std::uint64_t>(rounded) + 1023) << 52);
}

} // namespace lloydscope::prepare
