#pragma once

#include "core/cuda/Iteration.h"

namespace lloydscope::cuda {

/// Hamerly's bound, as one number per row that is written only when the row is assigned.
///
/// A row's margin is at most how much nearer its own centroid is than any other. By the triangle
/// inequality an iteration shrinks it by no more than its own centroid's drift plus the largest
/// drift. `travel[cluster]` adds up the first and `travel[k]` the second over the run, always
/// rounding up. `margins[row]` holds the margin plus the travel at that time, rounded down, so the
/// label still stands while that exceeds the travel now. Margins are deflated and drifts inflated
/// by 2^-20 or more, which covers the rounding of exactDistance.
class Odometer {
public:
    /// This iteration's largest drift joins `travel[k]` only when the iteration ends.
    __device__ explicit Odometer(const Iteration& iteration) : m_travel(iteration.travel) {
        if (m_travel == nullptr)
            return;
        m_commonBefore = m_travel[iteration.k];
        m_common = __fadd_ru(m_commonBefore, iteration.record->drift);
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

} // namespace lloydscope::cuda
