#pragma once

#include "core/data/Matrix.h"
#include "core/data/Monitor.h"
#include "core/kmeans/ClusterSums.h"
#include "core/kmeans/History.h"

#include <string>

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

/// What is fixed for a whole run, the same for every engine that takes part.
struct RunPlan {
    int k = 0;
    SumLayout layout;
    WideSum squares; ///< Of all engines' rows.
    bool recordMoves = false;
    /// Not for the engines: see Descent.
    bool spherical = false;
};

/// How far an engine may go without asking.
struct Leeway {
    int iterations = 1;
    /// The run ends after an iteration with no more reassignments than this.
    std::int64_t stopThreshold = -1;
};

/// Takes finished iterations. The engine fills in reassignments, inertia and seconds and, if the
/// plan records moves, `moves` (`labels` in the first iteration) and the K `centroids` that each
/// used.
using StepSink = std::function<void(std::span<Step> steps, std::span<const float> centroids)>;

/// What Engine::commit returns for labels that were `before`, which are all -1 at first.
Step stepBetween(std::span<const std::int32_t> before, std::span<const std::int32_t> after,
                 bool recordMoves);

using RangeWork = std::function<void(std::int64_t first, std::int64_t end)>;

/// Clusters per range: about a millisecond of work.
std::int64_t clusterGrain(int columns);

/// Where an engine keeps its rows.
struct Footprint {
    /// The most GPU memory that it has held, and what its GPUs have; 0 on the CPU.
    std::int64_t peakGpuBytes = 0;
    std::int64_t totalGpuBytes = 0;
    /// What has to be fetched again in each pass over the rows.
    std::int64_t streamedBytes = 0;
};

class Engine;
using PartWork = std::function<void(std::size_t part, Engine& sibling)>;

/// Candidates for the next seed, and how much each would lower the total weight.
struct Trial {
    std::vector<float> candidates;
    std::vector<std::uint64_t> gains;
};

/// How AFK-MC2 weighs a row: seedWeight(its exactDistance to the first seed, scale) + evenWeight.
struct ProposalPlan {
    std::span<const float> firstSeed;
    double scale = 0;
    std::uint64_t evenWeight = 0;
    int k = 0;
    int mostProposals = 0; ///< In one call.
};

struct Proposal {
    std::int64_t row;
    std::uint64_t weight;
    double distance; ///< The exactDistance to the nearest seed.
};

/// Holds a range of rows, numbered from 0, and answers questions about them with values that merge
/// exactly. It decides nothing: see Descent.h and Seeding.h for that.
///
/// One thread uses an engine at a time, for any number of runs. Centroids and rows passed in and
/// out are row-major in host memory. A member that takes a Monitor throws Cancelled soon after a
/// cancel; that ends the run, and only labels() is then still meaningful.
class Engine {
public:
    virtual ~Engine() = default;

    /// "cuda", "cpu" or "reference".
    virtual std::string name() const = 0;
    /// The hardware, for people.
    virtual std::string device() const = 0;
    virtual std::int64_t rows() const = 0;
    virtual int columns() const = 0;
    /// One per row, or none if all are 1.
    virtual std::span<const float> weights() const = 0;
    virtual Footprint footprint() const { return {}; }

    virtual Survey survey(Monitor& monitor) = 0;
    virtual std::vector<float> copyRows(std::span<const std::int64_t> rows) = 0;
    /// An engine of the same kind over other rows, which must outlive it.
    virtual std::unique_ptr<Engine> makeSibling(const Matrix& rows) = 0;

    // Seeding. The engine keeps each row's exactDistance to its nearest seed. It is weighted() for
    // largestSeedDistance and seedWeight.

    virtual void beginSeeding(std::span<const float> firstSeed, Monitor& monitor) = 0;
    virtual double largestSeedDistance() = 0;
    /// Sets the scale of seedWeight for the calls below, and returns the total weight.
    virtual std::uint64_t weighRows(double scale) = 0;
    /// For up to `maxCandidates` offsets below the total weight, the values of the first row at
    /// which the running total of the weights exceeds it.
    virtual std::vector<float> drawRows(std::span<const std::uint64_t> offsets) = 0;
    /// For each of up to `maxCandidates` candidates, how much the total weight would fall if it
    /// became a seed.
    virtual std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates,
                                                     Monitor& monitor) = 0;
    /// Makes one of the candidates last tried a seed.
    virtual void acceptCandidate(int index, Monitor& monitor) = 0;
    static constexpr int maxCandidates = 16;

    /// Ends the seeding above, right after weighRows(plan.scale).
    virtual void beginProposals(const ProposalPlan& plan, Monitor& monitor) = 0;
    /// For each offset below the total weight, the first row at which the running total exceeds it.
    /// `seeds` extends those of the call before.
    virtual std::vector<Proposal> propose(std::span<const std::uint64_t> offsets,
                                          std::span<const float> seeds, Monitor& monitor) = 0;

    // Iterations.

    /// Forgets any earlier run and seeding: no row has a label and all sums are zero.
    virtual void beginRun(const RunPlan& plan, Monitor& monitor) = 0;
    /// Finds each row's nearest centroid. labels() does not change until commit().
    virtual void assign(std::span<const float> centroids, Monitor& monitor) = 0;
    /// Adopts the labels that assign() found, quickly and without fail by cancel. Returns a step
    /// with its reassignments and, if the plan records moves, its moves or first labels.
    virtual Step commit() = 0;
    /// The sums of this engine's rows after commit().
    virtual const ClusterSums& sums() = 0;
    virtual std::vector<std::int32_t> labels() = 0;
    /// The `count` farthest rows in FarRow order; fewer if the rest lie on their centroids.
    virtual std::vector<FarRow> farthestRows(std::span<const float> centroids, int count,
                                             Monitor& monitor) = 0;

    // For an engine that holds all rows of the run. The defaults build on the members above.

    /// None without weights.
    std::vector<float> copyWeights(std::span<const std::int64_t> rows) const;
    /// drawRows, then tryCandidates.
    virtual Trial drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor);
    /// Calls `work` for each list of rows in turn, with a sibling that holds just those. None is
    /// empty.
    virtual void forEachPart(std::span<const std::vector<std::int64_t>> parts,
                             const PartWork& work);
    /// The size of each cluster after an iteration.
    virtual std::vector<std::int64_t> counts();
    /// Moves each centroid to its cluster's mean, and returns the clusters without weight,
    /// ascending.
    virtual std::vector<int> moveToMeans(std::span<float> centroids, Monitor& monitor);
    /// Runs an iteration with `centroids`, then perhaps more, each with the means of the one
    /// before, but none beyond the leeway or after an iteration that leaves a cluster empty. On
    /// return, by cancel too, `centroids` are those of the last iteration given to `sink`, if there
    /// was one.
    virtual void iterate(const RunPlan& plan, std::span<float> centroids, const Leeway& leeway,
                         const StepSink& sink, Monitor& monitor);

    /// Calls `work(first, end)` on disjoint ranges that cover [0, count), perhaps from several
    /// threads at once. A range has at most `grain` items.
    virtual void forEachRange(std::int64_t count, std::int64_t grain, const RangeWork& work);
};

} // namespace lloydscope
