#pragma once

#include "core/data/Matrix.h"
#include "core/data/Monitor.h"
#include "core/data/Team.h"

namespace lloydscope {

/// A matrix that is not held, but read again whenever its rows are needed. One thread uses it at a
/// time. Reading throws Cancelled or Error.
class RowFeed {
public:
    /// `first` is the number of the first of the `rows`.
    using BlockWork = std::function<void(std::int64_t first, const Matrix& rows)>;

    virtual ~RowFeed() = default;

    virtual std::int64_t rows() const = 0;
    virtual int columns() const = 0;
    /// One per row, or none.
    virtual std::span<const float> weights() const = 0;
    /// How many rows are best held at once.
    virtual std::int64_t blockRows() const = 0;
    /// Reading one row costs about as much as reading so many in a row.
    virtual std::int64_t leastRows() const = 0;
    virtual void read(RowRange range, float* values, Monitor& monitor) = 0;

    /// With their weights.
    HostMatrix load(RowRange range, Monitor& monitor);
    /// In any order, and repeated at will.
    std::vector<float> copyRows(std::span<const std::int64_t> rows, Monitor& monitor);
    /// Calls `work` for each `blockRows` of the range in turn, while another thread reads the next.
    void forEachBlock(RowRange range, std::int64_t blockRows, Monitor& monitor,
                      const BlockWork& work);
};

} // namespace lloydscope
