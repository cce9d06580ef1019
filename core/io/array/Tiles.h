#pragma once

#include "core/data/Monitor.h"
#include "core/io/array/Store.h"

namespace lloydscope::array {

/// The parts into which a grid of cells cuts a box, the last axis fastest.
class Tiles {
public:
    /// A cell begins at `origin`, which lies at or before the box's start.
    Tiles(Box box, Extent cell, Extent origin);

    std::int64_t count() const { return m_count; }
    Box operator[](std::int64_t index) const;

    /// Calls `work` for each tile, on up to `workers` threads. No two calls that overlap in time
    /// have the same `worker`, which is below `workers`.
    void forEach(int workers, const Monitor& monitor,
                 const std::function<void(const Box& tile, int worker)>& work) const;

private:
    Box m_box;
    Extent m_cell;
    Extent m_first; ///< The start of the cell that holds the box's.
    Extent m_counts;
    std::int64_t m_count = 1;
};

/// How many workers run at a time, if each holds `bytes` and together they may hold about a tenth
/// of what the array takes as float32.
int affordableWorkers(const Extent& extent, double bytes);

} // namespace lloydscope::array
