#pragma once

#include "core/cuda/LabelWriter.cuh"
#include "core/cuda/ScreenBound.cuh"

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
          m_roundoff(*screen.centroids.roundoff) {}

    /// All lanes call; those that are `present` have a row.
    __device__ void judge(bool present, std::uint32_t row, int before, RowNorms norms,
                          const Ranking& ranking) {
        const ScreenBound bound(norms, m_roundoff, m_screen.iteration.matrix.columns);
        const float nearest = bound.upper(ranking.best);
        const float margin = bound.lower(ranking.second) - nearest;
        const bool settled = margin > 0;
        m_writer.write(present && settled, row, before, ranking.index,
                       __fmul_rd(margin, 1 / m_screen.rows.frame.scale));
        // A row out of range gets no candidates, which makes it a leftover.
        m_doubts.push(present && !settled,
                      {row, nearest < infinity ? bound.scoreLimit(nearest) : -infinity});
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
    float m_roundoff;
};

} // namespace lloydscope::cuda
