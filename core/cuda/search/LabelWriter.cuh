#pragma once

#include "core/cuda/runtime/Warp.cuh"
#include "core/cuda/search/Query.h"

namespace lloydscope::cuda {

/// Hamerly's bound, as one number per row that is written only when the row is assigned.
///
/// A row's margin is at most how much nearer its own centroid is than any other. By the triangle
/// inequality an iteration shrinks it by no more than its own centroid's drift plus the largest
/// drift. `travel[cluster]` adds up the first and `travel[k]` the second over the run, always
/// rounding up. `margins[row]` holds the margin plus the travel at that time, rounded down, so the
/// label still stands while that exceeds the travel now. Margins are deflated and drifts inflated
/// by 2^-20 or more, which covers the rounding of exactDistance.
class CentroidDrift {
public:
    /// This iteration's largest drift joins `travel[k]` only when the iteration ends.
    __device__ explicit CentroidDrift(const Query& query) : m_travel(query.travel) {
        if (m_travel == nullptr)
            return;
        m_commonBefore = m_travel[query.k];
        m_common = __fadd_ru(m_commonBefore, query.record->drift);
    }

    __device__ float common() const { return m_common; }

    __device__ float stamp(float margin, int cluster) const {
        return __fadd_rd(margin, __fadd_rd(m_travel[cluster], m_common));
    }

    __device__ bool stillHolds(float stamped, int cluster) const {
        return stamped > __fadd_ru(m_travel[cluster], m_common);
    }

    /// The margin in the iteration before, of a row whose centroid has not moved since.
    __device__ float lastMargin(float stamped, int cluster) const {
        return __fsub_rd(stamped, __fadd_ru(m_travel[cluster], m_commonBefore));
    }

private:
    const float* m_travel;
    float m_commonBefore = 0;
    float m_common = 0;
};

/// Takes a warp's settled labels: logs those that changed and stores the margins for pruning. The
/// labels themselves change later, with the sums, so a cancelled iteration leaves no trace.
class LabelWriter {
public:
    static constexpr int queueSize = 128;

    /// `storage` is shared memory for queueSize moves per warp.
    __device__ LabelWriter(const Query& query, LoggedMove* storage)
        : m_query(query), m_drift(query), m_logStart(query.record->logStart), m_queue(storage) {}

    /// All lanes call; those with `settled` have a row. A margin of 0 claims nothing.
    __device__ void write(bool settled, std::uint32_t row, int before, int label, float margin) {
        if (settled && m_query.margins != nullptr)
            m_query.margins[row] = m_drift.stamp(margin, label);
        m_queue.push(settled && label != before, {row, before, label});
        if (m_queue.isFull())
            flush();
    }

    __device__ const CentroidDrift& drift() const { return m_drift; }

    /// Must end the kernel.
    __device__ void flush() {
        const MoveLog log = m_query.log.from(m_logStart);
        m_queue.append(&m_query.record->moves, [&](std::uint32_t place, const LoggedMove& move) {
            log.write(place, move);
        });
    }

private:
    const Query& m_query;
    CentroidDrift m_drift;
    std::uint32_t m_logStart;
    WarpQueue<LoggedMove, queueSize> m_queue;
};

} // namespace lloydscope::cuda
