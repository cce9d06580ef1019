#pragma once

#include "core/data/Annotation.h"
#include "core/kmeans/Moment.h"

// What a run's moves tell. Functions that take a monitor throw Cancelled.
namespace lloydscope {

/// The rows that one cluster gave to another in one iteration.
struct Flow {
    std::int32_t from;
    std::int32_t to;
    std::int64_t rows;

    bool operator==(const Flow&) const = default;
};

/// The largest first.
std::vector<Flow> flowsOf(const Moment& moment, const Monitor& monitor);

/// How often each of `rows` rows has moved up to the moment, as integers. Throws Error too.
Annotation countMoves(const Moment& moment, std::int64_t rows, const Monitor& monitor);

/// A row's cluster from one iteration on, until the next stay begins.
struct Stay {
    int iteration;
    std::int32_t cluster;

    bool operator==(const Stay&) const = default;
};

/// Through the whole history; none if that cannot step.
std::vector<Stay> staysOf(const History& history, std::int64_t row, const Monitor& monitor);

} // namespace lloydscope
