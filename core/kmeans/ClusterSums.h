#pragma once

#include "core/kmeans/ExactSums.h"
#include "core/matrix/Matrix.h"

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
    /// The sum of every value's square, times its row's weight.
    WideSum squares;
    /// As `largest` and `smallest`; a negative weight shows as NaN does.
    std::uint32_t largestWeight = 0;
    std::uint32_t smallestWeight = ~0U;

    /// Whether a value may have several floatTerms(). The magnitudes above are those of terms.
    bool hasFloat64 = false;

    template <typename T>
    void addRow(const T* row, float weight = 1);
    /// Notes their range; nothing for none.
    void addWeights(std::span<const float> weights);
    void merge(const Survey& other);
};

/// Owns a SumFormat that suits the surveyed rows.
struct SumLayout {
    SumLayout() = default;
    /// Throws Error if the survey saw NaN, Inf or a negative weight.
    explicit SumLayout(const Survey& survey);

    std::vector<ColumnFormat> formats;
    int slotCount = 0;
    bool isWeighted = false;

    int columns() const { return int(formats.size()) - int(isWeighted); }
    SumFormat view() const { return {formats.data(), columns(), slotCount, isWeighted}; }
};

/// The exact sum and the number of each cluster's rows.
class ClusterSums {
public:
    ClusterSums() = default;
    ClusterSums(SumLayout layout, int k);

    const SumLayout& layout() const { return m_layout; }
    int k() const { return m_k; }
    /// K rows of layout().slotCount limbs.
    std::span<std::int64_t> limbs() { return std::span(m_limbs).first(m_limbs.size() - 1); }
    /// The limbs and one spare number after them, so that both can travel as one message.
    std::span<std::int64_t> limbsAndSpare() { return m_limbs; }
    std::int64_t* limbs(int cluster) { return &m_limbs[std::size_t(cluster) * m_layout.slotCount]; }
    const std::int64_t* limbs(int cluster) const {
        return &m_limbs[std::size_t(cluster) * m_layout.slotCount];
    }
    std::int64_t count(int cluster) const { return limbs(cluster)[m_layout.slotCount - 1]; }
    /// See SumFormat::weight.
    double weight(int cluster) const { return m_layout.view().weight(limbs(cluster)); }

    /// Adds a row to a cluster (`sign` 1) or takes it out (-1).
    template <typename T>
    void add(int cluster, const T* row, int sign, float weight = 1);
    void merge(const ClusterSums& other);

    /// Sets the cluster's row of `centroids` to its mean, unless it is empty.
    void moveToMean(int cluster, HostMatrix& centroids) const;
    /// See SumFormat::addInertiaTerms.
    void addInertiaTerms(WideSum& inertia, int cluster, const Matrix& centroids) const;

private:
    SumLayout m_layout;
    int m_k = 0;
    std::vector<std::int64_t> m_limbs = {0};
};

} // namespace lloydscope
