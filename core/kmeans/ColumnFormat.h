#pragma once

#include "core/kmeans/WideSum.h"

namespace lloydscope {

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

} // namespace lloydscope
