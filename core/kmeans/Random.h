#pragma once

#include "core/base/HostDevice.h"

#include <bit>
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

/// Uniform on [0, 1).
inline double randomShare(std::uint64_t seed, std::uint64_t stream, std::uint64_t index) {
    return double(randomBits(seed, stream, index) >> 11) * 0x1p-53;
}

/// A random order of the numbers below `size`, in which each place is computed on its own.
class Shuffle {
public:
    Shuffle() = default;
    Shuffle(std::int64_t size, std::uint64_t seed)
        : m_size(size), m_bits(int(std::bit_width(m_size))), m_key(mixBits(seed)) {}

    /// Each round permutes the numbers of so many bits. Going on from those beyond the size leaves
    /// a permutation of the others.
    LLOYDSCOPE_HOST_DEVICE std::int64_t operator[](std::int64_t index) const {
        auto number = std::uint64_t(index);
        do {
            for (int round = 0; round < 4; ++round) {
                number =
                    (number * 0x9e3779b97f4a7c15 + (m_key >> (8 * round))) & ((1ULL << m_bits) - 1);
                number ^= number >> (m_bits / 2 + 1);
            }
        } while (number >= m_size);
        return std::int64_t(number);
    }

private:
    std::uint64_t m_size = 1;
    int m_bits = 1;
    std::uint64_t m_key = 0;
};

} // namespace lloydscope
