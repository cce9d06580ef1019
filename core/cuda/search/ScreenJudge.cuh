#pragma once

#include "core/cuda/search/LabelWriter.cuh"
#include "core/cuda/search/ScreenBound.cuh"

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

/// The second pass over one ambiguous row's scores.
template <int Width>
class Collector {
public:
    __device__ void begin(const AmbiguousRows& ambiguous, std::uint32_t position,
                          std::uint32_t size) {
        m_doubts = &ambiguous;
        m_position = position;
        m_limit = position < size ? ambiguous.limits[position] : -infinity;
    }

    __device__ void add(const float (&scores)[Width], int first) {
        if (leastOf<Width>(scores) > m_limit)
            return;
        unsigned places = 0;
#pragma unroll
        for (int place = 0; place < Width; ++place)
            places |= scores[place] <= m_limit ? 1U << place : 0;
        // Nothing waits for these atomics, so the tensor cores go on meanwhile.
        for (; places != 0; places &= places - 1) {
            const int bit =
                (first + fragmentOffset(__ffs(int(places)) - 1)) >> m_doubts->mask.shift;
            atomicOr(m_doubts->candidatesOf(m_position) + bit / 32, 1U << bit % 32);
        }
    }

private:
    const AmbiguousRows* m_doubts;
    std::uint32_t m_position;
    float m_limit;
};

/// Few ambiguous rows would leave most of the GPU idle, so the second pass also splits the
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

__device__ inline void leaveOver(const AmbiguousRows& ambiguous, std::uint32_t row) {
    ambiguous.leftovers.list[atomicAdd(ambiguous.leftovers.listSize, 1)] = row;
}

/// One score, by one thread. Summed by octets, it errs less than a tensor core's may.
__device__ inline float scoreOf(const Screen& screen, std::uint32_t row, int cluster) {
    const auto* values = reinterpret_cast<const uint4*>(screen.rows.row(row));
    float sum = 0;
#pragma unroll 4
    for (int octet = 0; 8 * octet < screen.rows.stride; ++octet) {
        const uint4 x = values[octet];
        const uint4 c = *reinterpret_cast<const uint4*>(screen.centroids.at(cluster, octet));
        float part = 0;
        for (const uint2 words : {uint2{x.x, c.x}, {x.y, c.y}, {x.z, c.z}, {x.w, c.w}}) {
            const float2 a = __half22float2(*reinterpret_cast<const __half2*>(&words.x));
            const float2 b = __half22float2(*reinterpret_cast<const __half2*>(&words.y));
            part = fmaf(a.x, b.x, fmaf(a.y, b.y, part));
        }
        sum += part;
    }
    return sum + screen.centroids.biases[cluster];
}

/// The centroids that a row has met in the first pass.
enum class Met { All, Movers, Window };

/// Turns a warp's rankings into labels where the bound allows, and into ambiguous rows elsewhere.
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
        Doubt ambiguous[Threads / 32 * queueSize];
    };

    template <int Threads>
    __device__ ScreenJudge(const Screen& screen, Storage<Threads>& storage)
        : m_screen(screen),
          m_writer(screen.query, storage.moves),
          m_doubts(storage.ambiguous),
          m_worst(*screen.centroids.norms) {}

    /// All lanes call; those that are `present` have a row. The ranking is of the places in
    /// `window`, if that is what was met.
    template <Met What>
    __device__ void judge(bool present, std::uint32_t row, int before, RowNorms norms,
                          Ranking ranking, Window window = {}) {
        constexpr bool onlyMovers = What == Met::Movers;
        if constexpr (What != Met::All) {
            // An index that means nothing may lie in the padding.
            const RowSet& members = m_screen.rivals.members;
            ranking.index = int(members[min(std::uint32_t(ranking.index), members.capacity - 1)]);
        }
        if constexpr (onlyMovers)
            ranking.add(scoreOf(m_screen, row, before), before);
        const ScreenBound bound(norms, m_worst, m_screen.query.matrix.columns,
                                m_screen.centroids.layout);
        const float limit = bound.rivalLimit(ranking.best);
        const float upper = bound.upper(ranking.best);
        float lower = bound.lower(ranking.second);
        bool settled = ranking.second > limit;
        if constexpr (What == Met::Window) {
            const float outside = bound.lowerOfGap(gapAround(row, window));
            settled = settled && outside > upper;
            // A twin that was left out may be as near as the winner.
            lower = m_screen.query.record->hasTwins != 0 ? 0 : fminf(lower, outside);
            if (present)
                m_screen.windows.reaches[row] = bound.gapLimit(upper);
        }
        float margin = __fmul_rd(lower - upper, __frcp_rn(m_screen.rows.frame.scale));
        // The centroids that were not scored stand as they stood, and so does the row's own.
        if (onlyMovers && present && ranking.index == before) {
            margin =
                fminf(margin, m_writer.drift().lastMargin(m_screen.query.margins[row], before));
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
    /// At most how far a row's height is from that of any centroid outside the window.
    __device__ float gapAround(std::uint32_t row, Window window) const {
        const float height = m_screen.windows.rowHeights[row];
        const float* heights = m_screen.windows.centroidHeights;
        const float below = window.first > 0 ? heights[window.first - 1] : -infinity;
        const float above = window.end < m_screen.query.k ? heights[window.end] : infinity;
        return fminf(__fsub_rd(height, below), __fsub_rd(above, height));
    }

    __device__ void flushDoubts() {
        const AmbiguousRows& ambiguous = m_screen.ambiguous;
        m_doubts.append(ambiguous.rows.listSize, [&](std::uint32_t position, const Doubt& doubt) {
            if (position >= ambiguous.rows.capacity) {
                leaveOver(ambiguous, doubt.row);
                return;
            }
            ambiguous.rows.list[position] = doubt.row;
            ambiguous.limits[position] = doubt.limit;
        });
    }

    const Screen& m_screen;
    LabelWriter m_writer;
    WarpQueue<Doubt, queueSize> m_doubts;
    CentroidNorms m_worst;
};

} // namespace lloydscope::cuda
