#pragma once

#include "core/kmeans/HostDevice.h"

#include <cstdint>

// A counter-based generator: a number depends on its seed, stream and index alone, and not on what
// was drawn before, where or in which order.
namespace lloydscope {

/// The SplitMix64 step: a bijection that spreads every input bit over all output bits.
LLOYDSCOPE_HOST_DEVICE inline std::uint64_t mixBits(std::uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

LLOYDSCOPE_HOST_DEVICE inline std::uint64_t randomBits(std::uint64_t seed, std::uint64_t stream,
                                                       std::uint64_t index) {
    return mixBits(mixBits(mixBits(seed) ^ stream) ^ index);
}

/// Uniform on [0, bound).
LLOYDSCOPE_HOST_DEVICE inline std::uint64_t randomBelow(std::uint64_t bound, std::uint64_t seed,
                                                        std::uint64_t stream, std::uint64_t index) {
    return std::uint64_t(
        (static_cast<unsigned __int128>(randomBits(seed, stream, index)) * bound) >> 64);
}

} // namespace lloydscope
