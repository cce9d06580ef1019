#pragma once

#include "core/data/RowFeed.h"

namespace lloydscope {

/// The rows of a run, as one process has them. It owns nothing.
struct Workload {
    /// All rows, in memory.
    Workload(const Matrix& all) : held(all) {}
    /// `own` is this member's Team::ownShare of the feed's rows, or without rows if that is to be
    /// read again in each pass.
    Workload(RowFeed& all, Team& sharers, const Matrix& own)
        : held(own), feed(&all), team(&sharers) {}

    Matrix held;
    RowFeed* feed = nullptr;
    Team* team = nullptr;

    std::int64_t rows() const { return feed != nullptr ? feed->rows() : held.rows; }
    int columns() const { return feed != nullptr ? feed->columns() : held.columns; }
    int members() const { return team != nullptr ? team->size() : 1; }
    RowRange own() const { return team != nullptr ? team->ownShare(rows()) : RowRange{0, rows()}; }
    bool isFed() const { return feed != nullptr && held.rows == 0; }
};

} // namespace lloydscope
