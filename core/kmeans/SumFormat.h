#pragma once

#include "core/kmeans/ColumnFormat.h"

namespace lloydscope {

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

    /// A centroid's value, for a cluster whose `weight` is above 0.
    LLOYDSCOPE_HOST_DEVICE float mean(const std::int64_t* limbs, int column, double weight) const {
        return float(formats[column].sum(limbs, column) / weight);
    }

    /// Adds `weight * centroid^2 - 2 * centroid * sum`. Over all clusters and columns, these terms
    /// and the weighted squares of all values add up to the inertia.
    LLOYDSCOPE_HOST_DEVICE void addInertiaTerms(WideSum& inertia, const std::int64_t* limbs,
                                                int column, float centroid) const {
        const FloatParts parts = floatParts(centroid);
        formats[column].addMultiple(inertia, limbs, column, {-2 * parts.mantissa, parts.exponent});
        if (!isWeighted) {
            inertia.addProduct(count(limbs) * parts.mantissa, parts.mantissa, 2 * parts.exponent);
            return;
        }
        for (const FloatParts part : productParts(parts, parts))
            formats[columns].addMultiple(inertia, limbs, columns, part);
    }
};

} // namespace lloydscope
