#pragma once

#include "core/data/Bulk.h"

#include <cstdint>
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
    Start, ///< Assigns every row to the seeds.
    Lloyd  ///< Moves the centroids, then assigns.
};

/// One iteration. The vectors are empty when the run records no history.
struct Step {
    StepKind kind = StepKind::Lloyd;
    int k = 0;
    std::int64_t reassignments = 0;
    double inertia = 0;
    double seconds = 0;

    /// The clusters whose centroid differs from the step before, ascending; all in a Start step.
    std::vector<std::int32_t> changedClusters;
    /// Their new centroids, one row each.
    Bulk<float> changedCentroids;
    /// In no particular order. A Start step has `labels` instead.
    Bulk<Move> moves;
    Bulk<std::int32_t> labels;
};

/// The steps of a run; iteration 1 is the first. Steps are immutable and shared, so a copy is cheap
/// and may go to another thread.
class History {
public:
    int iterations() const { return int(m_steps.size()); }
    const Step& step(int iteration) const { return *m_steps.at(iteration - 1); }
    void append(Step step) { m_steps.push_back(std::make_shared<const Step>(std::move(step))); }

    /// Whether the steps hold labels and centroids, and not only the curves' values.
    bool canStep() const { return !m_steps.empty() && !m_steps.front()->labels.empty(); }

private:
    std::vector<std::shared_ptr<const Step>> m_steps;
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

} // namespace lloydscope
