#pragma once

#include "core/cuda/search/Screen.h"

// The kernels of the search for neighbours. Every pointer is to GPU memory.
namespace lloydscope::cuda {

/// For each query, its nearest rows so far, as Neighbours has them.
struct NeighbourLists {
    Matrix rows;
    Matrix queries;
    bool skipsOwnRow = false;
    int count = 0;
    std::int32_t* found = nullptr;
    double* squares = nullptr;
};

void clearLists(const Gpu& gpu, const NeighbourLists& lists);

// With the half-precision screen, a chunk of the rows plays the centroids, and the queries are the
// ambiguous rows. Its second pass then collects those rows that may enter a list.

/// Sets the limits for that pass.
void limitCandidates(const Gpu& gpu, const NeighbourLists& lists, const Screen& screen);
/// Offers what it has collected, and clears the masks, which have a multiple of 128 bits.
void offerCandidates(const Gpu& gpu, const NeighbourLists& lists, const Screen& screen);

/// Up to `mostQueries` queries that meet some points. Both are ranges of lists.
struct Meeting {
    static constexpr int mostQueries = 64;
    int firstQuery;
    int queries;
    int firstPoint;
    int points;
};

/// Screens by float32 differences. No query may be in two of the meetings.
void holdMeetings(const Gpu& gpu, const NeighbourLists& lists, const Meeting* meetings, int count,
                  const std::int32_t* queries, const std::int32_t* points);

} // namespace lloydscope::cuda
