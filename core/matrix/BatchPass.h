#pragma once

#include "core/base/Communicator.h"
#include "core/base/Monitor.h"
#include "core/matrix/RowBatch.h"

// Reading a source a few rows at a time, on all threads.
namespace lloydscope {

/// Up to so many rows, sums run in row order and a step is fitted to all of them.
constexpr std::int64_t manyRows = 1 << 17;

/// Lets threads add up rows with the same bits however many they are, and however the rows are
/// stored. Runs of rows are dealt out to the lanes in turn. Each lane adds its own in row order,
/// and the caller then merges the lanes in order.
struct Lanes {
    int count = 1;
    std::int64_t runRows = 1;

    /// For rows of so many columns, where a lane's sums take `bytes`.
    static Lanes of(std::int64_t rows, std::int64_t columns, double bytes);
    /// Calls `use` for each run, or part of one, that the lane has among `rows`.
    void forEachRun(int lane, RowRange rows, const std::function<void(RowRange)>& use) const;
};

/// One pass over a source, which holds only a block of it at a time.
struct BatchPass {
    RowRange rows;
    /// The source's columns that make up a batch; all, if it is empty.
    std::span<const std::int32_t> columns = {};
    /// Source rows to pass over, ascending.
    std::span<const std::int64_t> skipped = {};
    /// Unless it is empty, the only source rows to take, ascending.
    std::span<const std::int64_t> chosen = {};
    Phase phase = Phase::Reading;
    Lanes lanes = {};
    /// Called on several threads at once, unless it is empty.
    BatchWork work = {};
    /// Called after `work`, unless it is empty: for one batch of a lane at a time, in row order.
    BatchWork collect = {};
};

/// Throws Cancelled or Error; of several, that of the earliest batch.
void readBatches(RowSource& source, const BatchPass& pass, Monitor& monitor);

} // namespace lloydscope
