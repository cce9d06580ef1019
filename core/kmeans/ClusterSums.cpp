#include "core/kmeans/ClusterSums.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"

#include <algorithm>

namespace lloydscope {
namespace {

constexpr std::uint32_t infinityBits = 0x7f800000;

/// Numbers below 2^top that are multiples of 2^bottom.
struct BitRange {
    int top = 0;
    int bottom = 0;
};

BitRange bitRange(std::uint32_t largest, std::uint32_t smallest) {
    const auto exponentOf = [](std::uint32_t bits) {
        return floatParts(std::bit_cast<float>(bits)).exponent;
    };
    return {exponentOf(largest) + 24, exponentOf(std::min(smallest, largest))};
}

} // namespace

Survey::Survey(int columns) : largest(columns, 0), smallest(columns, ~0U) {}

template <typename T>
void Survey::addRow(const T* row, float weight) {
    for (std::size_t column = 0; column < largest.size(); ++column) {
        const auto terms = floatTerms(row[column]);
        for (std::size_t index = 0; index < terms.size(); ++index) {
            const auto magnitude = std::bit_cast<std::uint32_t>(terms[index]) & 0x7fffffff;
            if (magnitude == 0)
                continue;
            largest[column] = std::max(largest[column], magnitude);
            smallest[column] = std::min(smallest[column], magnitude);
            const FloatParts term = floatParts(terms[index]);
            squares.addProduct(term, term, floatParts(weight));
            for (std::size_t other = 0; other < index; ++other)
                squares.addProduct({term.mantissa, term.exponent + 1}, floatParts(terms[other]),
                                   floatParts(weight));
        }
    }
    squares.carry();
    hasFloat64 = hasFloat64 || std::is_same_v<T, double>;
    ++rows;
}

template void Survey::addRow(const float*, float);
template void Survey::addRow(const double*, float);

void Survey::addWeights(std::span<const float> weights) {
    for (const float weight : weights) {
        if (weight == 0)
            continue;
        largestWeight = std::max(largestWeight, std::bit_cast<std::uint32_t>(weight));
        smallestWeight = std::min(smallestWeight, std::bit_cast<std::uint32_t>(weight));
    }
}

void Survey::merge(const Survey& other) {
    for (std::size_t column = 0; column < largest.size(); ++column) {
        largest[column] = std::max(largest[column], other.largest[column]);
        smallest[column] = std::min(smallest[column], other.smallest[column]);
    }
    largestWeight = std::max(largestWeight, other.largestWeight);
    smallestWeight = std::min(smallestWeight, other.smallestWeight);
    squares.merge(other.squares);
    hasFloat64 = hasFloat64 || other.hasFloat64;
    rows += other.rows;
}

SumLayout::SumLayout(const Survey& survey) : isWeighted(survey.largestWeight != 0) {
    // At most 40 bits, so that a 24-bit mantissa shifted within a limb fits in 63.
    // Each of a value's terms may add to the same limb.
    const auto additions = std::uint64_t(survey.rows) * (survey.hasFloat64 ? 3 : 1);
    const int limbBits = std::min(40, 62 - int(std::bit_width(additions)));
    if (limbBits < 24)
        throw Error("Exact sums cannot hold " + formatCount(survey.rows, "row") + ".");
    if (survey.largestWeight >= infinityBits)
        throw Error("A row's weight is negative, NaN or Inf. Give each a number from 0 up.");

    slotCount = int(survey.largest.size()) + int(isWeighted);
    const auto addFormat = [&](const BitRange& bits) {
        const int limbCount = (bits.top - bits.bottom + limbBits - 1) / limbBits;
        formats.push_back({bits.top - limbBits, limbBits, limbCount, slotCount});
        slotCount += limbCount - 1;
    };
    const BitRange weights =
        isWeighted ? bitRange(survey.largestWeight, survey.smallestWeight) : BitRange();
    for (std::size_t column = 0; column < survey.largest.size(); ++column) {
        if (survey.largest[column] >= infinityBits) {
            throw Error("Column " + std::to_string(column) + " holds NaN or Inf" +
                        (survey.hasFloat64 ? ", or values too large for float32" : "") +
                        ". Leave those rows out, or fill them in.");
        }
        const BitRange values = bitRange(survey.largest[column], survey.smallest[column]);
        addFormat({values.top + weights.top, values.bottom + weights.bottom});
    }
    if (isWeighted)
        addFormat(weights);
    ++slotCount;
}

ClusterSums::ClusterSums(SumLayout layout, int k) : m_layout(std::move(layout)), m_k(k) {
    const std::size_t size = std::size_t(k) * m_layout.slotCount;
    requireMemory(double(size) * sizeof(std::int64_t), "Summing " + formatCount(k, "cluster"));
    m_limbs.resize(size + 1);
}

template <typename T>
void ClusterSums::add(int cluster, const T* row, int sign, float weight) {
    const SumFormat format = m_layout.view();
    std::int64_t* target = limbs(cluster);
    const auto addToSlot = [&](int slot, std::int64_t amount) { target[slot] += sign * amount; };
    for (int column = 0; column < format.columns; ++column) {
        for (const float term : floatTerms(row[column])) {
            if (format.isWeighted)
                format.splitWeighted(column, term, weight, addToSlot);
            else
                format.split(column, floatParts(term), addToSlot);
        }
    }
    if (format.isWeighted)
        format.split(format.columns, floatParts(weight), addToSlot);
    addToSlot(format.slotCount - 1, 1);
}

template void ClusterSums::add(int, const float*, int, float);
template void ClusterSums::add(int, const double*, int, float);

void ClusterSums::merge(const ClusterSums& other) {
    std::ranges::transform(m_limbs, other.m_limbs, m_limbs.begin(), std::plus());
}

void ClusterSums::moveToMean(int cluster, HostMatrix& centroids) const {
    const SumFormat format = m_layout.view();
    const double total = weight(cluster);
    withPointType(centroids.type(), [&]<typename T>(T) {
        T* centroid = centroids.row<T>(cluster);
        for (int column = 0; total > 0 && column < format.columns; ++column)
            centroid[column] = T(format.mean(limbs(cluster), column, total));
    });
}

void ClusterSums::addInertiaTerms(WideSum& inertia, int cluster, const Matrix& centroids) const {
    const SumFormat format = m_layout.view();
    withPointType(centroids.type, [&]<typename T>(T) {
        const T* centroid = centroids.row<T>(cluster);
        for (int column = 0; column < format.columns; ++column)
            format.addInertiaTerms(inertia, limbs(cluster), column, floatTerms(centroid[column]));
    });
}

} // namespace lloydscope
