#pragma once

#include "core/kmeans/ColumnFormat.h"

#include <span>
#include <vector>

namespace lloydscope {

/// What one pass over some rows finds. Surveys of disjoint rows merge exactly.
struct Survey {
    explicit Survey(int columns = 0);

    std::int64_t rows = 0;
    /// Per column, the bits of the largest magnitude. NaN and Inf show as 0x7f800000 or more.
    std::vector<std::uint32_t> largest;
    /// Per column, the bits of the smallest magnitude above zero; all ones where there is none.
    std::vector<std::uint32_t> smallest;
    /// The sum of every value's square.
    WideSum squares;

    void addRow(const float* row);
    void merge(const Survey& other);
};

/// The layout of a cluster's row of limbs: limb 0 of each column, the lower limbs, the row count.
struct SumLayout {
    SumLayout() = default;
    /// Throws Error if the survey saw NaN or Inf.
    explicit SumLayout(const Survey& survey);

    std::vector<ColumnFormat> formats;
    int slotCount = 0;

    int columns() const { return int(formats.size()); }
};

/// The exact sum and the number of each cluster's rows.
class ClusterSums {
public:
    ClusterSums() = default;
    ClusterSums(SumLayout layout, int k);

    const SumLayout& layout() const { return m_layout; }
    int k() const { return m_k; }
    /// K rows of layout().slotCount limbs.
    std::span<std::int64_t> limbs() { return m_limbs; }
    std::int64_t* limbs(int cluster) { return &m_limbs[std::size_t(cluster) * m_layout.slotCount]; }
    const std::int64_t* limbs(int cluster) const {
        return &m_limbs[std::size_t(cluster) * m_layout.slotCount];
    }
    std::int64_t count(int cluster) const { return limbs(cluster)[m_layout.slotCount - 1]; }

    /// Adds a row to a cluster (`sign` 1) or takes it out (-1).
    void add(int cluster, const float* row, int sign);
    void merge(const ClusterSums& other);

    /// Sets `centroid` to the cluster's mean, or leaves it if the cluster is empty.
    void moveToMean(int cluster, float* centroid) const;
    /// See ColumnFormat::addInertiaTerms.
    void addInertiaTerms(WideSum& inertia, int cluster, const float* centroid) const;

private:
    SumLayout m_layout;
    int m_k = 0;
    std::vector<std::int64_t> m_limbs;
};

} // namespace lloydscope
