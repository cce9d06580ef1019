#pragma once

#include "core/matrix/RowFeed.h"

namespace lloydscope {

class KeptEngine;

/// The rows of a run, as one process has them. It owns nothing.
struct Workload {
    /// All rows, in memory.
    Workload(const Matrix& all, KeptEngine* keeper = nullptr) : held(all), kept(keeper) {}
    /// `own` is this rank's Communicator::ownShare of the feed's rows, or without rows if that is
    /// to be read again in each pass.
    Workload(RowFeed& all, Communicator& sharers, const Matrix& own)
        : held(own), feed(&all), ranks(&sharers) {}

    Matrix held;
    RowFeed* feed = nullptr;
    Communicator* ranks = nullptr;
    /// Optional: where these rows stay on the GPU for the next run.
    KeptEngine* kept = nullptr;

    std::int64_t rows() const { return feed != nullptr ? feed->rows() : held.rows; }
    int columns() const { return feed != nullptr ? feed->columns() : held.columns; }
    ElementType type() const { return feed != nullptr ? feed->type() : held.type; }
    int rankCount() const { return ranks != nullptr ? ranks->size() : 1; }
    RowRange own() const {
        return ranks != nullptr ? ranks->ownShare(rows()) : RowRange{0, rows()};
    }
    bool isFed() const { return feed != nullptr && held.rows == 0; }
};

} // namespace lloydscope
