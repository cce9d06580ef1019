#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Run.h"

namespace lloydscope {

RunPlan planRun(const Options& options, const Survey& survey);

/// Scales the centroids to length 1. One of zeros takes its place in `before` or, if that is empty,
/// an axis.
void putOnSphere(HostMatrix& centroids, const HostMatrix& before, Workers& workers);

/// Lloyd's loop from one set of seeds. It has the engine until the next one is made.
class Descent {
public:
    /// `seeds` are `plan.k` rows. A spherical plan has them, and each mean, scaled to length 1.
    Descent(Engine& engine, RunPlan plan, HostMatrix seeds, Monitor& monitor);

    /// Has the iterations before this one begin by taking centroids from small clusters to large
    /// ones.
    void balanceBefore(int iteration) { m_lastBalanced = iteration - 1; }

    /// Takes the seeds for the centroids of an earlier descent's iteration, and stands where that
    /// one stood. Throws Cancelled.
    void resume(int iteration, const IterationSummary& summary);

    /// Goes on until an iteration has no more than `threshold` reassignments, or there have been
    /// `limit` in all. Throws Cancelled; the members below then describe the last that finished.
    StopReason run(int limit, std::int64_t threshold, const IterationSink& sink = {});

    /// Its labels and sums.
    Partition& partition() const { return m_partition; }
    int iterations() const { return m_iterations; }
    double inertia() const { return m_last.inertia; }
    /// Those that the partition's labels belong to.
    const HostMatrix& centroids() const { return m_centroids; }

private:
    /// See Options::leastShift.
    double shift() const;
    void updateCentroids();
    void refill(std::span<const int> empty);

    Engine& m_engine;
    RunPlan m_plan;
    Partition& m_partition;
    Monitor& m_monitor;
    HostMatrix m_next;
    HostMatrix m_centroids;
    int m_iterations = 0;
    int m_lastBalanced = 0;
    bool m_hasSettled = false;
    IterationSummary m_last;
};

} // namespace lloydscope
