#pragma once

#include "core/base/Memory.h"
#include "core/base/Monitor.h"
#include "core/matrix/Matrix.h"

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace lloydscope {

/// A row that changed cluster. Rows are the matrix's, not the source's.
struct Move {
    std::int64_t row;
    std::int32_t from;
    std::int32_t to;

    auto operator<=>(const Move&) const = default;
};

enum class IterationKind {
    Start,  ///< Assigns every row to the seeds.
    Lloyd,  ///< Moves the centroids to their means, then assigns.
    Improve ///< Takes better centroids from a repair or a search, then assigns.
};

/// What is known of an iteration even when the run records no history.
struct IterationSummary {
    IterationKind kind = IterationKind::Lloyd;
    int k = 0;
    std::int64_t reassignments = 0;
    double inertia = 0;
    double seconds = 0;
};

/// One iteration, as an engine gives it. The vectors are empty when the run records no history.
struct Iteration : IterationSummary {
    /// The clusters whose centroid differs from the step before, ascending; all in a Start step.
    std::vector<std::int32_t> changedClusters;
    /// Their new centroids, one row each.
    HostMatrix changedCentroids;
    /// In no particular order. A Start step has `labels` instead.
    Buffer<Move> moves;
    Buffer<std::int32_t> labels;
};

/// An Iteration as its History keeps it, in memory or on disk.
struct RecordedIteration : IterationSummary {
    std::span<const std::int32_t> changedClusters;
    Matrix changedCentroids;
    std::span<const Move> moves;
    std::span<const std::int32_t> labels;
};

class SpillFile;

/// The steps of a run; iteration 1 is the first. Steps are immutable and shared, so a copy is cheap
/// and may go to another thread. Of a history and its copies, only one may be appended to.
class History {
public:
    History() = default;
    /// Steps that would take it beyond `budget` bytes of memory go to a SpillFile.
    explicit History(double budget) : m_budget(budget) {}

    int iterations() const { return int(m_steps.size()); }
    const RecordedIteration& step(int iteration) const;
    void append(Iteration step);

    /// The passes of a fast start come before iteration 1, and count from 1 too. They are no
    /// iterations, and keep nothing but the K centroids with which they began.
    int passes() const { return int(m_passes.size()); }
    const Matrix& passCentroids(int pass) const;
    void appendPass(HostMatrix centroids);

    /// Whether the steps hold labels and centroids, and not only the curves' values.
    bool canStep() const { return !m_steps.empty() && !step(1).labels.empty(); }
    /// Whether both begin with the very same step, as a live run's history and a longer one do.
    bool isSameRun(const History& other) const {
        return !m_steps.empty() && !other.m_steps.empty() && m_steps[0] == other.m_steps[0];
    }

    double bytesInMemory() const { return m_bytesInMemory; }
    /// Whether the disk has refused a step, which therefore lies in memory beyond the budget.
    bool failedToSpill() const { return m_failedToSpill; }
    /// Gives back the memory that reading a spilled step has taken. It stays readable.
    void release(int iteration) const;

private:
    struct Entry;

    std::shared_ptr<const Entry> keep(Iteration step);

    std::vector<std::shared_ptr<const Entry>> m_passes;
    std::vector<std::shared_ptr<const Entry>> m_steps;
    std::shared_ptr<SpillFile> m_spill;
    double m_budget = std::numeric_limits<double>::infinity();
    double m_bytesInMemory = 0;
    bool m_failedToSpill = false;
};

/// A run as it stood after one iteration.
struct Snapshot {
    int iteration = 0;                ///< 0 for a snapshot that holds nothing yet.
    std::vector<std::int32_t> labels; ///< One per matrix row.
    HostMatrix centroids;             ///< K rows, in the matrix's units and its pointType().
    std::vector<std::int64_t> counts; ///< K cluster sizes.

    int k() const { return int(counts.size()); }
    bool operator==(const Snapshot&) const = default;
};

/// Winds `snapshot` to `iteration`, at the cost of the moves in between. The snapshot must be empty
/// or belong to the same run, and `history` must be able to step.
void seek(Snapshot& snapshot, const History& history, int iteration);

/// The same, but stops at an iteration on the way once it has made `moves` moves.
void seekToward(Snapshot& snapshot, const History& history, int iteration, std::int64_t moves);

/// The centroids of any iteration, at the cost of those alone.
HostMatrix centroidsAt(const History& history, int iteration);

/// The work of winding from one iteration to another, in moves.
std::int64_t movesBetween(const History& history, int from, int to);

/// Names one iteration or pass of a run, so that any thread can get its labels. A copy is cheap.
/// The moments of a run share the snapshots that they wind, so following it costs only its moves.
///
/// A position orders both kinds: that of an iteration is its number, and the passes end at 0.
class Moment {
public:
    /// Of no run.
    Moment() = default;

    /// The same run once it has more iterations; a new one, for a moment of no run. `last`, if the
    /// run has ended, is what stays of a history that cannot step.
    Moment extended(History history, std::shared_ptr<const Snapshot> last = nullptr) const;
    Moment at(int iteration) const;
    /// A history has no labels for a pass, so the moment carries them. `snapshot` has iteration 0,
    /// the pass's centroids, and their labels and counts unless the rows are not at hand.
    Moment atPass(int pass, std::shared_ptr<const Snapshot> snapshot) const;

    const History& history() const { return m_history; }
    /// 0 at a pass, and where there is nothing to show.
    int iteration() const { return m_iteration; }
    /// 0 if it is at none.
    int pass() const { return m_pass; }
    int position() const { return m_pass > 0 ? m_pass - m_history.passes() : m_iteration; }
    int firstPosition() const { return m_history.canStep() ? 1 - m_history.passes() : 1; }
    /// 0 for the position of an iteration.
    int passAt(int position) const { return position < 1 ? position + m_history.passes() : 0; }
    /// 0 where there is nothing to show.
    int k() const { return m_iteration > 0 || m_pass > 0 ? m_history.step(1).k : 0; }
    bool hasLabels() const { return m_pass > 0 ? !m_ofPass->labels.empty() : m_iteration > 0; }
    /// Those that led to this iteration.
    std::span<const Move> moves() const;
    const std::shared_ptr<const Snapshot>& last() const { return m_last; }

    bool isSameRun(const Moment& other) const { return m_store == other.m_store; }
    bool operator==(const Moment& other) const {
        return isSameRun(other) && m_iteration == other.m_iteration && m_pass == other.m_pass;
    }

    /// Never null; it holds nothing where there is nothing to show. Throws Cancelled.
    std::shared_ptr<const Snapshot> snapshot(const Monitor& monitor) const;
    /// Winds an empty snapshot, or one of this run, by about `moves` toward this iteration.
    void approach(Snapshot& snapshot, std::int64_t moves) const;

private:
    struct Store;

    History m_history;
    int m_iteration = 0;
    int m_pass = 0;
    std::shared_ptr<const Snapshot> m_ofPass;
    std::shared_ptr<const Snapshot> m_last;
    std::shared_ptr<Store> m_store;
};

} // namespace lloydscope
