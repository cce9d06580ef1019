#include "core/kmeans/ClusterSums.h"

#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <algorithm>

namespace lloydscope {

Survey::Survey(int columns) : largest(columns, 0), smallest(columns, ~0U) {}

void Survey::addRow(const float* row) {
    for (std::size_t column = 0; column < largest.size(); ++column) {
        const auto magnitude = std::bit_cast<std::uint32_t>(row[column]) & 0x7fffffff;
        if (magnitude == 0)
            continue;
        largest[column] = std::max(largest[column], magnitude);
        smallest[column] = std::min(smallest[column], magnitude);
        squares.addSquare(row[column]);
    }
    squares.carry();
    ++rows;
}

void Survey::merge(const Survey& other) {
    for (std::size_t column = 0; column < largest.size(); ++column) {
        largest[column] = std::max(largest[column], other.largest[column]);
        smallest[column] = std::min(smallest[column], other.smallest[column]);
    }
    squares.merge(other.squares);
    rows += other.rows;
}

SumLayout::SumLayout(const Survey& survey) : slotCount(int(survey.largest.size())) {
    // At most 40 bits, so that a 24-bit mantissa shifted within a limb fits in 63.
    const int limbBits = std::min(40, 62 - int(std::bit_width(std::uint64_t(survey.rows))));
    if (limbBits < 24)
        throw Error("Exact sums cannot hold " + formatCount(survey.rows, "row") + ".");

    const auto exponentOf = [](std::uint32_t bits) {
        return floatParts(std::bit_cast<float>(bits)).exponent;
    };
    for (std::size_t column = 0; column < survey.largest.size(); ++column) {
        const std::uint32_t largest = survey.largest[column];
        if (largest >= 0x7f800000) {
            throw Error("Column " + std::to_string(column) +
                        " holds NaN or Inf. Leave those rows out, or fill them in.");
        }
        const int top = exponentOf(largest) + 24;
        const int bottom = exponentOf(std::min(survey.smallest[column], largest));
        const int limbCount = (top - bottom + limbBits - 1) / limbBits;
        formats.push_back({top - limbBits, limbBits, limbCount, slotCount});
        slotCount += limbCount - 1;
    }
    ++slotCount;
}

ClusterSums::ClusterSums(SumLayout layout, int k) : m_layout(std::move(layout)), m_k(k) {
    const std::size_t size = std::size_t(k) * m_layout.slotCount;
    requireMemory(double(size) * sizeof(std::int64_t), "Summing " + formatCount(k, "cluster"));
    m_limbs.resize(size);
}

void ClusterSums::add(int cluster, const float* row, int sign) {
    std::int64_t* target = limbs(cluster);
    for (int column = 0; column < m_layout.columns(); ++column) {
        const ColumnFormat& format = m_layout.formats[column];
        format.split(row[column], [&](int limb, std::int64_t amount) {
            target[format.slot(column, limb)] += sign * amount;
        });
    }
    target[m_layout.slotCount - 1] += sign;
}

void ClusterSums::merge(const ClusterSums& other) {
    std::ranges::transform(m_limbs, other.m_limbs, m_limbs.begin(), std::plus());
}

void ClusterSums::moveToMean(int cluster, float* centroid) const {
    const std::int64_t rows = count(cluster);
    for (int column = 0; rows > 0 && column < m_layout.columns(); ++column)
        centroid[column] = m_layout.formats[column].mean(limbs(cluster), column, rows);
}

void ClusterSums::addInertiaTerms(WideSum& inertia, int cluster, const float* centroid) const {
    for (int column = 0; column < m_layout.columns(); ++column) {
        m_layout.formats[column].addInertiaTerms(inertia, limbs(cluster), column, count(cluster),
                                                 centroid[column]);
    }
}

} // namespace lloydscope
