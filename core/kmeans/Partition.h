#pragma once

#include "core/base/Parallel.h"
#include "core/kmeans/ClusterSums.h"
#include "core/kmeans/History.h"

namespace lloydscope {

/// A row and its exact squared distance to its own centroid, times its weight.
struct FarRow {
    std::int64_t row;
    double distance;

    /// Farthest first, then lowest row.
    bool operator<(const FarRow& other) const {
        return distance != other.distance ? distance > other.distance : row < other.row;
    }
};

/// Keeps the first `count` of `rows` in FarRow order, sorted.
void keepFarthest(std::vector<FarRow>& rows, int count);

/// Finds the `count` farthest among rows that several threads offer, in any order.
class FarRowMerger {
public:
    explicit FarRowMerger(int count) : m_count(count) {}

    /// From any thread.
    void add(std::vector<FarRow> rows);
    /// In FarRow order. Call it once, after the last add().
    std::vector<FarRow> take();

private:
    int m_count;
    std::mutex m_mutex;
    std::vector<FarRow> m_rows;
};

/// What is fixed for a whole run, the same for every engine that takes part.
struct RunPlan {
    int k = 0;
    SumLayout layout;
    WideSum squares; ///< Of all engines' rows.
    bool recordMoves = false;
    // These are not for the engines: see Descent.
    bool spherical = false;
    double leastShift = -1;
};

/// How far an engine may go without asking.
struct StepLimits {
    int iterations = 1;
    /// The run ends after an iteration with no more reassignments than this.
    std::int64_t stopThreshold = -1;
};

/// Takes finished iterations. The engine fills in reassignments, inertia and seconds and, if the
/// plan records moves, `moves` (`labels` in the first iteration) and the K `centroids` that each
/// used.
using IterationSink = std::function<void(std::span<Iteration> steps, const Matrix& centroids)>;

/// What Partition::commit returns for labels that were `before`, which are all -1 at first.
Iteration iterationBetween(std::span<const std::int32_t> before,
                           std::span<const std::int32_t> after, bool recordMoves);

/// Clusters per range: about a millisecond of work.
std::int64_t clusterGrain(int columns);

/// The labels and cluster sums of an engine's rows in one run of Lloyd's iterations. At first no
/// row has a label and all sums are zero. After a cancel, only labels() is still meaningful.
class Partition {
public:
    explicit Partition(Workers& workers) : m_workers(workers) {}
    virtual ~Partition() = default;

    /// Finds each row's nearest centroid. labels() does not change until commit().
    virtual void assign(const Matrix& centroids, Monitor& monitor) = 0;
    /// Adopts the labels that assign() found, quickly and without fail by cancel. Returns a step
    /// with its reassignments and, if the plan records moves, its moves or first labels.
    virtual Iteration commit() = 0;
    /// The sums of this engine's rows after commit().
    virtual const ClusterSums& sums() = 0;
    virtual std::vector<std::int32_t> labels() = 0;
    /// The `count` farthest rows in FarRow order; fewer if the rest lie on their centroids.
    virtual std::vector<FarRow> farthestRows(const Matrix& centroids, int count,
                                             Monitor& monitor) = 0;

    // For an engine that holds all rows of the run. The defaults build on the members above.

    /// The size of each cluster after an iteration.
    virtual std::vector<std::int64_t> counts();
    /// Moves each centroid to its cluster's mean, and returns the clusters without weight,
    /// ascending.
    virtual std::vector<int> moveToMeans(HostMatrix& centroids, Monitor& monitor);
    /// Runs an iteration with `centroids`, then perhaps more, each with the means of the one
    /// before, but none beyond the limits or after an iteration that leaves a cluster empty. On
    /// return, by cancel too, `centroids` are those of the last iteration given to `sink`, if there
    /// was one.
    virtual void iterate(const RunPlan& plan, HostMatrix& centroids, const StepLimits& limits,
                         const IterationSink& sink, Monitor& monitor);

protected:
    Workers& workers() const { return m_workers; }

private:
    Workers& m_workers;
};

} // namespace lloydscope
