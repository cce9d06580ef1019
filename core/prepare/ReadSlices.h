#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"
#include "core/prepare/Slice.h"

namespace lloydscope::prepare {

/// How many values a row of this source stores, on average and at least 1.
std::int64_t valuesPerRow(const RowSource& source);

/// How many rows to read at once: enough for the source to keep all threads busy, and whole bands
/// of its chunks unless that takes more than `mostRows` or the source's bufferBytes.
std::int64_t rowsPerRead(const RowSource& source, std::int64_t mostRows);

/// One pass over a source, which holds only a block of it at a time.
struct Pass {
    /// The source's columns that make up a slice.
    std::span<const std::int32_t> columns;
    /// Source rows to pass over, ascending.
    std::span<const std::int64_t> skipped = {};
    std::int64_t first = 0;
    /// All rows from `first` on, if not given.
    std::optional<std::int64_t> count = {};
    Phase phase = Phase::Reading;
    /// Called on several threads at once.
    std::function<void(Slice&)> work = [](Slice&) {};
    /// Called after `work`, for one slice at a time and in row order.
    std::function<void(Slice&)> collect = [](Slice&) {};
};

/// The source is read on the calling thread. Throws Cancelled or Error.
void readSlices(RowSource& source, const Pass& pass, Monitor& monitor);

} // namespace lloydscope::prepare
