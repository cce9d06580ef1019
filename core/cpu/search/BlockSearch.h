#pragma once

#include "core/base/Memory.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/runtime/RowBlocks.h"

#include <utility>

namespace lloydscope::cpu {

/// One iteration's centroids in each precision. The screens hold them in slot order.
struct CentroidViews {
    std::optional<ScreenView> integer;
    ScreenView direct;
    Matrix exact;                           ///< In cluster order.
    std::span<const std::int32_t> clusters; ///< Of each slot.
};

/// How many pairs of a row and a centroid each screen has measured.
struct Effort {
    double integer = 0;
    double direct = 0;
};

/// Finds the nearest centroids of one block after another. Each thread has its own.
///
/// Rows that their bounds do not settle pass through ever more precise arithmetic, and each stage
/// measures only the groups that the bounds so far leave open.
class BlockSearch {
public:
    BlockSearch(const Kernels& kernels, const Grouping& groups, int columns, int stride);
    /// The memory that one takes.
    static double bytes(const Grouping& groups, int columns, int stride);

    /// Makes the bounds' slots right and keeps the rest true. `views` start at the block's first
    /// row. Returns the rows whose slot may have changed, valid until the next call.
    RowList run(const BlockRows& block, const CentroidViews& views, BlockBounds bounds, bool fresh,
                const Worker& worker);

    /// Since the last call.
    Effort takeEffort() { return std::exchange(m_effort, {}); }

private:
    RowList unsettled(const BlockBounds& bounds, std::int32_t* list) const;
    double scan(const ScreenView& screen, const BlockBounds& bounds, RowList rows, bool fresh,
                const Worker& worker);
    void settle(const Matrix& rows, const CentroidViews& views, const BlockBounds& bounds, int row,
                const Worker& worker);
    int nearestOf(const Matrix& rows, const CentroidViews& views, int row,
                  const Worker& worker) const;

    const Kernels& m_kernels;
    Effort m_effort;
    Buffer<std::int32_t> m_panels;
    Buffer<std::int32_t> m_opened;
    Buffer<std::int32_t> m_remaining;
    Buffer<std::int32_t> m_groupRows;
    std::vector<int> m_groupSizes;
    Buffer<float> m_runnerUp;

    // For settling one row.
    Buffer<float> m_squares;
    std::vector<std::pair<int, float>> m_openGroups; ///< Each with its least square.
    std::vector<std::int32_t> m_contenders;
};

} // namespace lloydscope::cpu
