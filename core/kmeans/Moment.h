#pragma once

#include "core/data/Monitor.h"
#include "core/kmeans/History.h"

namespace lloydscope {

/// The work of winding from one iteration to another, in moves.
std::int64_t movesBetween(const History& history, int from, int to);

/// Names one iteration of a run, so that any thread can get its labels. A copy is cheap. The
/// moments of a run share the snapshots that they wind, so following it costs only its moves.
class Moment {
public:
    /// Of no run.
    Moment() = default;

    /// The same run once it has more iterations; a new one, for a moment of no run. `last`, if the
    /// run has ended, is what stays of a history that cannot step.
    Moment extended(History history, std::shared_ptr<const Snapshot> last = nullptr) const;
    Moment at(int iteration) const;

    const History& history() const { return m_history; }
    /// 0 where there is nothing to show.
    int iteration() const { return m_iteration; }
    int k() const { return m_iteration > 0 ? m_history.step(m_iteration).k : 0; }
    /// Those that led to this iteration.
    std::span<const Move> moves() const;
    const std::shared_ptr<const Snapshot>& last() const { return m_last; }

    bool isSameRun(const Moment& other) const { return m_store == other.m_store; }
    bool operator==(const Moment& other) const {
        return isSameRun(other) && m_iteration == other.m_iteration;
    }

    /// Never null; it holds nothing for iteration 0. Throws Cancelled.
    std::shared_ptr<const Snapshot> snapshot(const Monitor& monitor) const;
    /// Winds an empty snapshot, or one of this run, by about `moves` toward this iteration.
    void approach(Snapshot& snapshot, std::int64_t moves) const;

private:
    struct Store;

    History m_history;
    int m_iteration = 0;
    std::shared_ptr<const Snapshot> m_last;
    std::shared_ptr<Store> m_store;
};

} // namespace lloydscope
