#pragma once

#include "core/cuda/runtime/Warp.cuh"

namespace lloydscope::cuda {

/// A row's least score, the runner-up, and the centroid with the least. When the two scores are
/// equal, `index` means nothing.
struct Ranking {
    float best;
    float second;
    int index;

    /// Combines the rankings of aligned groups of `width` lanes, which saw different centroids.
    __device__ void mergeOverLanes(int width) {
#pragma unroll
        for (int step = 1; step < width; step *= 2) {
            const float otherBest = __shfl_xor_sync(allLanes, best, step);
            const float otherSecond = __shfl_xor_sync(allLanes, second, step);
            const int otherIndex = __shfl_xor_sync(allLanes, index, step);
            second = fminf(fminf(second, otherSecond), fmaxf(best, otherBest));
            index = otherBest < best ? otherIndex : index;
            best = fminf(best, otherBest);
        }
    }

    __device__ void add(float score, int scoreIndex) {
        second = fminf(second, fmaxf(best, score));
        index = score < best ? scoreIndex : index;
        best = fminf(best, score);
    }
};

/// Scores that are not negative order as their bits do, and sm_90 compares three integers at once.
template <int Count>
__device__ int leastBitsOf(const float* scores) {
    if constexpr (Count == 1)
        return __float_as_int(scores[0]);
    else if constexpr (Count == 2)
        return min(__float_as_int(scores[0]), __float_as_int(scores[1]));
    else
        return __vimin3_s32(leastBitsOf<Count - 2>(scores), __float_as_int(scores[Count - 2]),
                            __float_as_int(scores[Count - 1]));
}

template <int Count>
__device__ float leastOf(const float* scores) {
    if constexpr (Count == 1)
        return scores[0];
    else
        return fminf(leastOf<Count / 2>(scores), leastOf<Count - Count / 2>(scores + Count / 2));
}

/// Finds a Ranking with two operations per score, where Ranking::add takes five.
///
/// Scores arrive in groups of Width. Seen as a table of groups by places, the least score is where
/// the least group meets the least place. The runner-up lies in another group or another place, so
/// it is the lesser of the second-least group and the second-least place.
template <int Width>
class TopTwo {
public:
    __device__ TopTwo() {
#pragma unroll
        for (float& place : m_places)
            place = infinity;
    }

    /// `first` is the index of the centroid in place 0.
    template <bool NoneNegative = false>
    __device__ void add(const float (&scores)[Width], int first) {
#pragma unroll
        for (int place = 0; place < Width; ++place)
            m_places[place] = fminf(m_places[place], scores[place]);
        m_groups.add(NoneNegative ? __int_as_float(leastBitsOf<Width>(scores))
                                  : leastOf<Width>(scores),
                     first);
    }

    /// `offsetOf(place)` is that place's centroid less the one in place 0.
    template <typename Offset>
    __device__ Ranking ranking(Offset offsetOf) const {
        Ranking places{m_places[0], m_groups.second, 0};
#pragma unroll
        for (int place = 1; place < Width; ++place)
            places.add(m_places[place], offsetOf(place));
        return {places.best, places.second, m_groups.index + places.index};
    }

private:
    float m_places[Width];
    Ranking m_groups{infinity, infinity, 0};
};

} // namespace lloydscope::cuda
