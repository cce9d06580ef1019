#pragma once

#include "core/base/HostDevice.h"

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

/// Floats that add up to a value, so that float64 rows are summed as exactly as float32 ones. A
/// double must lie in float32's range, and loses what it has below 2^-149.
LLOYDSCOPE_HOST_DEVICE inline std::array<float, 1> floatTerms(float value) {
    return {value};
}

inline std::array<float, 3> floatTerms(double value) {
    const auto high = float(value);
    const auto middle = float(value - high);
    return {high, middle, float(value - high - middle)};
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

    LLOYDSCOPE_HOST_DEVICE void addProduct(FloatParts a, FloatParts b, FloatParts weight) {
        addProduct(std::int64_t(a.mantissa) * b.mantissa, weight.mantissa,
                   a.exponent + b.exponent + weight.exponent);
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

/// How one column's sum is stored within a cluster's row of int64 limbs.
///
/// Limb 0 counts units of 2^unitExponent and is placed so that the column's largest value just fits
/// in `limbBits`; limb i counts units 2^(i * limbBits) times smaller. So most values touch limb 0
/// alone. The bits above `limbBits` take the growth of a sum over all rows, so nothing is carried
/// and a value can be subtracted exactly as it was added.
struct ColumnFormat {
    int unitExponent;
    int limbBits;
    int limbCount;
    int firstLowerSlot;

    /// Where a limb lies in the cluster's row. Limb 0 of column c is in slot c.
    LLOYDSCOPE_HOST_DEVICE int slot(int column, int limb) const {
        return limb == 0 ? column : firstLowerSlot + limb - 1;
    }

    /// Calls `add(limb, amount)` for the one or two limbs that a value touches.
    template <typename Add>
    LLOYDSCOPE_HOST_DEVICE void split(FloatParts parts, Add&& add) const {
        if (parts.mantissa == 0)
            return;
        const int shift = parts.exponent - unitExponent;
        if (shift >= 0) {
            add(0, std::int64_t(parts.mantissa) << shift);
            return;
        }
        const int limb = (limbBits - 1 - shift) / limbBits;
        const std::int64_t sign = parts.mantissa < 0 ? -1 : 1;
        const std::int64_t magnitude = (sign * parts.mantissa) << (shift + limb * limbBits);
        if (const std::int64_t high = magnitude >> limbBits; high != 0)
            add(limb - 1, sign * high);
        if (const std::int64_t low = magnitude & ((1LL << limbBits) - 1); low != 0)
            add(limb, sign * low);
    }

    /// The column's sum in a cluster's row of `limbs`, rounded once to the nearest double.
    LLOYDSCOPE_HOST_DEVICE double sum(const std::int64_t* limbs, int column) const {
        if (limbCount > 2)
            return wideSum(limbs, column);
        // Regroup the two limbs into two exact doubles; adding those is the one rounding.
        const std::int64_t lower = limbCount == 2 ? limbs[firstLowerSlot] : 0;
        const std::int64_t upper = limbs[column] + (lower >> limbBits);
        const std::int64_t low = ((upper & 1023) << limbBits) | (lower & ((1LL << limbBits) - 1));
        return double(upper >> 10) * powerOfTwo(unitExponent + 10) +
               double(low) * powerOfTwo(unitExponent - limbBits);
    }

    /// Adds `factor` times the column's sum.
    LLOYDSCOPE_HOST_DEVICE void addMultiple(WideSum& total, const std::int64_t* limbs, int column,
                                            FloatParts factor) const {
        for (int limb = 0; limb < limbCount; ++limb) {
            if (const std::int64_t amount = limbs[slot(column, limb)]; amount != 0)
                total.addProduct(amount, factor.mantissa,
                                 factor.exponent + unitExponent - limb * limbBits);
        }
    }

private:
    LLOYDSCOPE_HOST_DEVICE double wideSum(const std::int64_t* limbs, int column) const {
        WideSum total;
        addMultiple(total, limbs, column, {1, 0});
        return total.toDouble();
    }
};

/// How to read and change a cluster's row of limbs, on the host or the GPU. Its slots are limb 0 of
/// each column, the lower limbs, and the row count.
///
/// With weights, a column sums weight times value, and one more column sums the weights.
struct SumFormat {
    const ColumnFormat* formats = nullptr;
    int columns = 0;
    int slotCount = 0;
    bool isWeighted = false;

    LLOYDSCOPE_HOST_DEVICE std::int64_t count(const std::int64_t* limbs) const {
        return limbs[slotCount - 1];
    }

    /// The weight of the cluster's rows, rounded once. A cluster is empty where this is 0.
    LLOYDSCOPE_HOST_DEVICE double weight(const std::int64_t* limbs) const {
        return isWeighted ? formats[columns].sum(limbs, columns) : double(count(limbs));
    }

    /// Calls `add(slot, amount)` for what a value adds to its column.
    template <typename Add>
    LLOYDSCOPE_HOST_DEVICE void split(int column, FloatParts value, Add&& add) const {
        const ColumnFormat format = formats[column];
        format.split(
            value, [&](int limb, std::int64_t amount) { add(format.slot(column, limb), amount); });
    }

    template <typename Add>
    LLOYDSCOPE_HOST_DEVICE void splitWeighted(int column, float value, float weight,
                                              Add&& add) const {
        for (const FloatParts part : productParts(floatParts(value), floatParts(weight)))
            split(column, part, add);
    }

    /// A centroid's value before it is rounded to float32, for a cluster whose `weight` is above 0.
    LLOYDSCOPE_HOST_DEVICE double mean(const std::int64_t* limbs, int column, double weight) const {
        return formats[column].sum(limbs, column) / weight;
    }

    /// Adds `weight * centroid^2 - 2 * centroid * sum`, given the centroid's floatTerms(). Over all
    /// clusters and columns, these and the weighted squares of all values add up to the inertia.
    template <std::size_t Terms>
    LLOYDSCOPE_HOST_DEVICE void addInertiaTerms(WideSum& inertia, const std::int64_t* limbs,
                                                int column,
                                                const std::array<float, Terms>& centroid) const {
        for (const float term : centroid) {
            const FloatParts a = floatParts(term);
            formats[column].addMultiple(inertia, limbs, column, {-2 * a.mantissa, a.exponent});
            for (const float other : centroid) {
                const FloatParts b = floatParts(other);
                if (!isWeighted) {
                    inertia.addProduct(count(limbs) * a.mantissa, b.mantissa,
                                       a.exponent + b.exponent);
                    continue;
                }
                for (const FloatParts part : productParts(a, b))
                    formats[columns].addMultiple(inertia, limbs, columns, part);
            }
        }
    }
};

} // namespace lloydscope
