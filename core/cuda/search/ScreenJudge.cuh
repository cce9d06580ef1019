#pragma once

#include "core/cuda/LabelWriter.cuh"
#include "core/cuda/ScreenBound.cuh"

#include <cuda_fp16.h>

// What the mma.sync and wgmma kernels do with their scores. In both, the four lanes of a quad share
// a row, and each holds two of every eight centroids.
namespace lloydscope::cuda {

/// The centroid in a lane's `place`, less the one in its place 0.
__device__ constexpr int fragmentOffset(int place) {
    return place / 2 * 8 + place % 2;
}

/// The first pass over one row's scores.
template <int Width>
class Ranker {
public:
    /// `first` is the centroid in place 0.
    __device__ void add(const float (&scores)[Width], int first) { m_leaders.add(scores, first); }

    /// All lanes call, and the whole quad gets the result.
    __device__ Ranking ranking() const {
        Ranking ranking = m_leaders.ranking([](int place) { return fragmentOffset(place); });
        ranking.mergeOverLanes(4);
        return ranking;
    }

private:
    TopTwo<Width> m_leaders;
};

/// The second pass over one doubtful row's scores.
template <int Width>
class Collector {
public:
    __device__ void begin(const Doubts& doubts, std::uint32_t position, std::uint32_t size) {
        m_doubts = &doubts;
        m_position = position;
        m_limit = position < size ? doubts.limits[position] : -infinity;
    }

    __device__ void add(const float (&scores)[Width], int first) {
        if (leastOf<Width>(scores) > m_limit)
            return;
        unsigned places = 0;
#pragma unroll
        for (int place = 0; place < Width; ++place)
            places |= scores[place] <= m_limit ? 1U << place : 0;
        std::uint32_t slot = atomicAdd(m_doubts->candidateCounts + m_position, __popc(places));
        for (; places != 0 && slot < Doubts::candidateLimit; places &= places - 1, ++slot) {
            m_doubts->candidates[std::size_t(m_position) * Doubts::candidateLimit + slot] =
                first + fragmentOffset(__ffs(int(places)) - 1);
        }
        if (places != 0)
            m_limit = -infinity;
    }

private:
    const Doubts* m_doubts;
    std::uint32_t m_position;
    float m_limit;
};

/// Few doubtful rows would leave most of the GPU idle, so the second pass also splits the
/// centroids.
struct WorkSplit {
    std::uint32_t parts;
    int tilesPerPart;

    __device__ WorkSplit(std::uint32_t rowTiles, int centroidTiles, std::uint32_t wantedItems) {
        const auto wanted = int(min(wantedItems / max(rowTiles, 1U), std::uint32_t(centroidTiles)));
        tilesPerPart = (centroidTiles + max(wanted, 1) - 1) / max(wanted, 1);
        parts = (centroidTiles + tilesPerPart - 1) / tilesPerPart;
    }
};

__device__ inline void leaveOver(const Doubts& doubts, std::uint32_t row) {
    doubts.leftovers.list[atomicAdd(doubts.leftovers.listSize, 1)] = row;
}

/// One score, by one thread. Its float32 sum errs less than a tensor core's may.
__device__ inline float scoreOf(const Screen& screen, std::uint32_t row, int cluster) {
    const auto* values = reinterpret_cast<const uint4*>(screen.rows.row(row));
    float sum = 0;
#pragma unroll 4
    for (int octet = 0; 8 * octet < screen.rows.stride; ++octet) {
        const uint4 x = values[octet];
        const uint4 c = *reinterpret_cast<const uint4*>(screen.centroids.at(cluster, octet));
        for (const uint2 words : {uint2{x.x, c.x}, {x.y, c.y}, {x.z, c.z}, {x.w, c.w}}) {
            const float2 a = __half22float2(*reinterpret_cast<const __half2*>(&words.x));
            const float2 b = __half22float2(*reinterpret_cast<const __half2*>(&words.y));
            sum = fmaf(a.x, b.x, fmaf(a.y, b.y, sum));
        }
    }
    return sum + screen.centroids.biases[cluster];
}

/// Turns a warp's rankings into labels where the bound allows, and into doubts elsewhere.
class ScreenJudge {
    struct Doubt {
        std::uint32_t row;
        float limit;
    };
    static constexpr int queueSize = 64;

public:
    template <int Threads>
    struct Storage {
        LoggedMove moves[Threads / 32 * LabelWriter::queueSize];
        Doubt doubts[Threads / 32 * queueSize];
    };

    template <int Threads>
    __device__ ScreenJudge(const Screen& screen, Storage<Threads>& storage)
        : m_screen(screen),
          m_writer(screen.iteration, storage.moves),
          m_doubts(storage.doubts),
          m_worst(*screen.centroids.norms) {}

    /// All lanes call; those that are `present` have a row.
    template <bool OnlyMovers>
    __device__ void judge(bool present, std::uint32_t row, int before, RowNorms norms,
                          Ranking ranking) {
        if constexpr (OnlyMovers) {
            // An index that means nothing may lie in the padding.
            const RowSet& movers = m_screen.rivals.members;
            ranking.index = int(movers[min(std::uint32_t(ranking.index), movers.capacity - 1)]);
            ranking.add(scoreOf(m_screen, row, before), before);
        }
        const ScreenBound bound(norms, m_worst, m_screen.iteration.matrix.columns);
        const float limit = bound.rivalLimit(ranking.best);
        const bool settled = ranking.second > limit;
        float margin = __fmul_rd(bound.lower(ranking.second) - bound.upper(ranking.best),
                                 __frcp_rn(m_screen.rows.frame.scale));
        // The centroids that were not scored stand as they stood, and so does the row's own.
        if (OnlyMovers && present && ranking.index == before) {
            margin = fminf(margin,
                           m_writer.odometer().lastMargin(m_screen.iteration.margins[row], before));
        }
        m_writer.write(present && settled, row, before, ranking.index, fmaxf(margin, 0));
        // A row out of range gets no candidates, which makes it a leftover.
        m_doubts.push(present && !settled, {row, limit < infinity ? limit : -infinity});
        if (m_doubts.isFull())
            flushDoubts();
    }

    /// Must end the kernel.
    __device__ void flush() {
        m_writer.flush();
        flushDoubts();
    }

private:
    __device__ void flushDoubts() {
        const Doubts& doubts = m_screen.doubts;
        m_doubts.append(doubts.rows.listSize, [&](std::uint32_t position, const Doubt& doubt) {
            if (position >= doubts.rows.capacity) {
                leaveOver(doubts, doubt.row);
                return;
            }
            doubts.rows.list[position] = doubt.row;
            doubts.limits[position] = doubt.limit;
            doubts.candidateCounts[position] = 0;
        });
    }

    const Screen& m_screen;
    LabelWriter m_writer;
    WarpQueue<Doubt, queueSize> m_doubts;
    CentroidNorms m_worst;
};

} // namespace lloydscope::cuda
