#pragma once

#include "core/base/Communicator.h"
#include "core/base/Monitor.h"
#include "core/matrix/Matrix.h"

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
    /// The type in which the rows are best held.
    virtual ElementType type() const = 0;
    /// One per row, or none.
    virtual std::span<const float> weights() const = 0;
    /// How many rows are best held at once.
    virtual std::int64_t blockRows() const = 0;
    /// Reading one row costs about as much as reading so many in a row.
    virtual std::int64_t leastRows() const = 0;
    /// Fills the rows of `target` from `first` on. It has type() or its pointType().
    virtual void read(RowRange range, HostMatrix& target, std::int64_t first, Monitor& monitor) = 0;

    /// In type(), with their weights.
    HostMatrix load(RowRange range, Monitor& monitor);
    /// In any order, and repeated at will. These and the blocks below have the pointType().
    HostMatrix copyRows(std::span<const std::int64_t> rows, Monitor& monitor);
    /// Calls `work` for each `blockRows` of the range in turn, while another thread reads the next.
    void forEachBlock(RowRange range, std::int64_t blockRows, Monitor& monitor,
                      const BlockWork& work);
};

} // namespace lloydscope
