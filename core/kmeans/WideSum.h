#pragma once

#include "core/kmeans/HostDevice.h"

#include <array>
#include <bit>
#include <cstdint>

namespace lloydscope {

/// A finite float as `mantissa * 2^exponent`, with |mantissa| < 2^24 and exponent >= -149.
struct FloatParts {
    std::int32_t mantissa;
    int exponent;
};

LLOYDSCOPE_HOST_DEVICE inline FloatParts floatParts(float value) {
    const auto bits = std::bit_cast<std::int32_t>(value);
    const int biased = (bits >> 23) & 0xff;
    const std::int32_t magnitude = (bits & 0x7fffff) | (biased != 0 ? 0x800000 : 0);
    return {bits < 0 ? -magnitude : magnitude, (biased != 0 ? biased : 1) - 150};
}

/// `a * b` as two parts whose bits do not overlap.
LLOYDSCOPE_HOST_DEVICE inline std::array<FloatParts, 2> productParts(FloatParts a, FloatParts b) {
    constexpr std::int64_t unit = 1 << 24;
    const std::int64_t product = std::int64_t(a.mantissa) * b.mantissa;
    const int exponent = a.exponent + b.exponent;
    return {
        {{std::int32_t(product / unit), exponent + 24}, {std::int32_t(product % unit), exponent}}};
}

/// For exponents from -1022 to 1023.
LLOYDSCOPE_HOST_DEVICE inline double powerOfTwo(int exponent) {
    return std::bit_cast<double>(std::int64_t(exponent + 1023) << 52);
}

/// A fixed-point number wide enough for any sum of products of three floats, so it never rounds.
/// Each limb stands for 32 bits and has 31 more for carries: call carry(), or merge into another
/// sum, at least every 2^30 additions.
struct WideSum {
    static constexpr int limbCount = 30;
    static constexpr int lowestExponent = -512;

    std::int64_t limbs[limbCount] = {};

    /// Adds `a * b * 2^exponent`, for |b| <= 2^26 and an exponent from -512 to 351.
    LLOYDSCOPE_HOST_DEVICE void addProduct(std::int64_t a, std::int32_t b, int exponent) {
        const int position = exponent - lowestExponent;
        const std::int64_t aligned = std::int64_t(b) * (1LL << (position & 31));
        const __int128 product = __int128(a) * aligned;
        std::int64_t* limb = limbs + (position >> 5);
        limb[0] += std::uint32_t(product);
        limb[1] += std::uint32_t(product >> 32);
        limb[2] += std::uint32_t(product >> 64);
        limb[3] += std::int32_t(product >> 96);
    }

    LLOYDSCOPE_HOST_DEVICE void addSquare(float value) {
        const FloatParts parts = floatParts(value);
        addProduct(parts.mantissa, parts.mantissa, 2 * parts.exponent);
    }

    LLOYDSCOPE_HOST_DEVICE void addSquare(float value, FloatParts weight) {
        const FloatParts parts = floatParts(value);
        addProduct(std::int64_t(parts.mantissa) * parts.mantissa, weight.mantissa,
                   2 * parts.exponent + weight.exponent);
    }

    /// Brings every limb but the last, which keeps the sign, into [0, 2^32).
    LLOYDSCOPE_HOST_DEVICE void carry() {
        for (int index = 0; index + 1 < limbCount; ++index) {
            limbs[index + 1] += limbs[index] >> 32;
            limbs[index] &= 0xffffffff;
        }
    }

    LLOYDSCOPE_HOST_DEVICE void merge(const WideSum& other) {
        for (int index = 0; index < limbCount; ++index)
            limbs[index] += other.limbs[index];
        carry();
    }

    /// The nearest double, ties to even.
    LLOYDSCOPE_HOST_DEVICE double toDouble() const {
        WideSum magnitude = *this;
        magnitude.carry();
        const bool negative = magnitude.limbs[limbCount - 1] < 0;
        if (negative) {
            for (std::int64_t& limb : magnitude.limbs)
                limb = -limb;
            magnitude.carry();
        }
        int top = limbCount - 1;
        while (top > 2 && magnitude.limbs[top] == 0)
            --top;
        // Three limbs hold at least 65 significant bits, so all below them matters only as a
        // sticky bit. Both halves are exact doubles, and their sum is the one rounding.
        std::int64_t sticky = 0;
        for (int index = 0; index < top - 2; ++index)
            sticky |= magnitude.limbs[index] != 0 ? 1 : 0;
        const std::int64_t middle = magnitude.limbs[top - 1];
        const std::int64_t high = (magnitude.limbs[top] << 16) | (middle >> 16);
        const std::int64_t low = ((middle & 0xffff) << 32) | magnitude.limbs[top - 2] | sticky;
        const double value =
            (double(high) * 0x1p48 + double(low)) * powerOfTwo(lowestExponent + 32 * (top - 2));
        return negative ? -value : value;
    }
};

} // namespace lloydscope
