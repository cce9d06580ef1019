#pragma once

#include "core/data/Bulk.h"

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

enum class StepKind {
    Start,  ///< Assigns every row to the seeds.
    Lloyd,  ///< Moves the centroids to their means, then assigns.
    Improve ///< Takes better centroids from a search, then assigns.
};

/// What is known of an iteration even when the run records no history.
struct StepSummary {
    StepKind kind = StepKind::Lloyd;
    int k = 0;
    std::int64_t reassignments = 0;
    double inertia = 0;
    double seconds = 0;
};

/// One iteration, as an engine gives it. The vectors are empty when the run records no history.
struct Step : StepSummary {
    /// The clusters whose centroid differs from the step before, ascending; all in a Start step.
    std::vector<std::int32_t> changedClusters;
    /// Their new centroids, one row each.
    Bulk<float> changedCentroids;
    /// In no particular order. A Start step has `labels` instead.
    Bulk<Move> moves;
    Bulk<std::int32_t> labels;
};

/// A Step as its History keeps it, in memory or on disk.
struct RecordedStep : StepSummary {
    std::span<const std::int32_t> changedClusters;
    std::span<const float> changedCentroids;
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
    const RecordedStep& step(int iteration) const;
    void append(Step step);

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
    std::vector<float> centroids;     ///< K rows, in the matrix's units.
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
std::vector<float> centroidsAt(const History& history, int iteration);

} // namespace lloydscope
