#pragma once

#include "core/cuda/Pruning.cuh"
#include "core/cuda/Warp.cuh"

namespace lloydscope::cuda {

/// Takes a warp's settled labels: logs those that changed and stores the margins for pruning. The
/// labels themselves change later, with the sums, so a cancelled iteration leaves no trace.
class LabelWriter {
public:
    static constexpr int queueSize = 128;

    /// `storage` is shared memory for queueSize moves per warp.
    __device__ LabelWriter(const Iteration& iteration, LoggedMove* storage)
        : m_iteration(iteration),
          m_odometer(iteration),
          m_logStart(iteration.record->logStart),
          m_queue(storage) {}

    /// All lanes call; those with `settled` have a row. A margin of 0 claims nothing.
    __device__ void write(bool settled, std::uint32_t row, int before, int label, float margin) {
        if (settled && m_iteration.margins != nullptr)
            m_iteration.margins[row] = m_odometer.stamp(margin, label);
        m_queue.push(settled && label != before, {row, before, label});
        if (m_queue.isFull())
            flush();
    }

    __device__ const Odometer& odometer() const { return m_odometer; }

    /// Must end the kernel.
    __device__ void flush() {
        const MoveLog log = m_iteration.log.from(m_logStart);
        m_queue.append(
            &m_iteration.record->moves,
            [&](std::uint32_t place, const LoggedMove& move) { log.write(place, move); });
    }

private:
    const Iteration& m_iteration;
    Odometer m_odometer;
    std::uint32_t m_logStart;
    WarpQueue<LoggedMove, queueSize> m_queue;
};

} // namespace lloydscope::cuda
