#pragma once

#include "core/cuda/search/Screen.h"
#include "core/cuda/search/TopTwo.cuh"

namespace lloydscope::cuda {

/// Values in the frame are clamped to this magnitude, so that none overflows half precision.
constexpr float frameLimit = 0x1p15F;

/// At least the length of what a vector of `columns` values loses when those below 2^-14, which
/// half precision cannot hold to 11 bits, become 0.
__device__ inline float flushAllowance(int columns) {
    return quickRoot(float(columns)) * 0x1.02p-14F;
}

/// What the screen's scores say about one row's true distances. All lengths are in the frame.
///
/// Let x and c be a row and a centroid, X and C their half-precision copies, n = |X|^2, d = |X -
/// C|, and s the computed score |C|^2 / 2 - X.C, so that ideally d^2 = n + 2s.
///
/// Arithmetic. Products of halves are exact. A tensor core adds them to its accumulator in blocks
/// of 4 or more, cutting each term and the block's result to 24 bits of the largest, so over D
/// columns the dot product is off by at most 1.5 D 2^-23 |X||C|. With |C| <= |X| + d, twice that is
/// at most 1.5 D 2^-23 (3n + d^2). The float32 rounding of n, of the bias and of the lines below
/// adds less than (D / 64 + 16) 2^-23 (3n + d^2). With G = (1.55 D + 16) 2^-23,
///     (n + 2s - 3Gn) / (1 + G) <= d^2 <= (n + 2s + 3Gn) / (1 - G).
/// wgmma runs on sm_90 alone, whose tensor cores add blocks of 16 and keep 26 bits of each term. A
/// block then errs by at most (17 / 4 + 1) 2^-23 |X||C|, and G = (0.35 D + 16) 2^-23.
///
/// Operands. |x - X| <= r, the row's measured residual. Every centroid has |c - C| <= p |C| + f,
/// where f is the flush allowance and p, the roundoff, the largest ratio measured. Again
/// |C| <= |X| + d, so with e = r + p |X| + f the triangle inequality gives
///     d (1 - p) - e <= |x - c| <= d (1 + p) + e.
/// A far-away centroid therefore costs the near ones no precision.
///
/// Range. Clamping moves a centroid no farther from any row inside the box, so the lower bound
/// holds for a clamped one too. The upper bound is used only if |X| + d < frameLimit / 2, and then
/// neither the row nor that centroid was clamped.
///
/// Scores against each other. Where all centroids lie near the centre, as in noisy data of many
/// columns, there is a tighter way. The true score t = |c|^2 / 2 - x.c ranks the centroids as their
/// distances do. With L the longest |C| and q = p L + f, expanding c = C + (c - C) gives
///     |t - s| <= q (|X| + L + q) + r (L + q) + G L (|X| + L),
/// as long as nothing was clamped. Two scores more than twice that apart are in their true order.
///
/// Heights. Those of x and c along an axis are float64 sums, rounded once to float32. With
/// |c| <= |x| + |x - c|, they differ by at most |x - c| (1 + 2^-23) + 2^-22 |x|, and r covers the
/// last term.
class ScreenBound {
public:
    __device__ ScreenBound(RowNorms norms, CentroidNorms worst, int columns,
                           HalfCentroids::Layout layout = HalfCentroids::Layout::Mma)
        : m_squared(norms.squared),
          m_sumError(((layout == HalfCentroids::Layout::Wgmma ? 0.35F : 1.55F) *
                          float(roundUp(columns, 16)) +
                      16) *
                     0x1p-23F),
          m_length(quickRoot(norms.squared) * (1 + 0x1p-10F)),
          // The 2^-19 absorbs the rounding of these lines and of exactDistance.
          m_roundoff(worst.roundoff + 0x1p-19F),
          m_slack((norms.residual + worst.roundoff * m_length + flushAllowance(columns)) *
                  (1 + 0x1p-10F)) {
        const float lost = worst.roundoff * worst.longest + flushAllowance(columns);
        const float span = m_length + worst.longest + lost;
        // The last term and the factor absorb the rounding of exactDistance and of these lines.
        const float error = lost * span + norms.residual * (worst.longest + lost) +
                            m_sumError * worst.longest * span + 0x1p-32F * span * span;
        m_scoreGap = span < frameLimit / 2 ? 2 * error * (1 + 0x1p-10F) : infinity;
    }

    /// A centroid with a greater score than this is truly farther than one with `score`. Infinite
    /// when that one is out of range.
    __device__ float rivalLimit(float score) const {
        return fminf(scoreLimit(upper(score)), __fadd_ru(score, m_scoreGap));
    }

    /// At least the true distance of a centroid with this score; infinite when out of range.
    __device__ float upper(float score) const {
        const float squared = fmaf(2, score, m_squared) + 3 * m_sumError * m_squared;
        const float distance = quickRoot(__fdividef(fmaxf(squared, 0), 1 - m_sumError));
        return m_length + distance < frameLimit / 2 ? distance * (1 + m_roundoff) + m_slack
                                                    : infinity;
    }

    /// At most the true distance of any centroid with this score or more.
    __device__ float lower(float score) const {
        const float squared = fmaf(2, score, m_squared) - 3 * m_sumError * m_squared;
        return quickRoot(fmaxf(squared, 0) * (1 - m_sumError)) * (1 - m_roundoff) - m_slack;
    }

    /// A centroid with a greater score than this is truly farther than `distance`. Infinite when
    /// the row is out of range.
    __device__ float scoreLimit(float distance) const {
        const float reach = __fdividef(distance + m_slack, 1 - m_roundoff);
        const float squared = reach * reach * (1 + m_sumError) + 3 * m_sumError * m_squared;
        return m_length < frameLimit / 2 ? (squared - m_squared) / 2 : infinity;
    }

    /// At most the true distance of any centroid whose height differs from the row's by `gap`, if
    /// the row is in range.
    __device__ float lowerOfGap(float gap) const { return gap * (1 - m_roundoff) - m_slack; }

    /// A centroid whose height differs by more than this is truly farther than `distance`.
    __device__ float gapLimit(float distance) const {
        return __fdividef(distance + m_slack, 1 - m_roundoff);
    }

private:
    float m_squared;
    float m_sumError;
    float m_length;
    float m_roundoff;
    float m_slack;
    float m_scoreGap;
};

} // namespace lloydscope::cuda
