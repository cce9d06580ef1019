#pragma once

#include "core/base/Communicator.h"
#include "core/kmeans/Distance.h"
#include "core/kmeans/Partition.h"

#include <string>

// An engine holds a range of rows, numbered from 0, and answers questions about them with values
// that merge exactly. It decides nothing: see Descent.h, Seeding.h and FastStart.h.
//
// One thread uses an engine at a time, for any number of runs. Centroids and rows passed in and out
// are in host memory, and have the pointType() of the engine's rows. A member that takes a Monitor
// throws Cancelled soon after a cancel.

namespace lloydscope {

struct BatchPlan;
class MiniBatches;

/// How AFK-MC2 weighs a row: seedWeight(its exactDistance to the first seed, scale) + evenWeight.
struct ProposalPlan {
    Matrix firstSeed;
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

/// For each offset below the total weight, the first row at which the running total of the weights
/// exceeds it. `seeds` extends those of the call before.
using Proposer = std::function<std::vector<Proposal>(std::span<const std::uint64_t> offsets,
                                                     const Matrix& seeds, Monitor& monitor)>;

/// Candidates for the next seed, and how much each would lower the total weight.
struct Trial {
    HostMatrix candidates;
    std::vector<std::uint64_t> gains;
};

/// Each row's exactDistance to its nearest seed, while k-means++ chooses them. It is weighted() for
/// seedWeight.
class SeedDistances {
public:
    static constexpr int maxCandidates = 16;

    virtual ~SeedDistances() = default;

    virtual double largest(Weights weights) = 0;
    /// Sets the scale of seedWeight for the calls below, and returns the total weight.
    virtual std::uint64_t weighRows(double scale) = 0;
    /// For up to `maxCandidates` offsets below the total weight, the first row at which the running
    /// total of the weights exceeds it.
    virtual HostMatrix drawRows(std::span<const std::uint64_t> offsets) = 0;
    /// For each of up to `maxCandidates` candidates, how much the total weight would fall if it
    /// became a seed.
    virtual std::vector<std::uint64_t> tryCandidates(const Matrix& candidates,
                                                     Monitor& monitor) = 0;
    /// drawRows, then tryCandidates.
    virtual Trial drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor);
    /// Makes one of the candidates last tried a seed.
    virtual void acceptCandidate(int index, Monitor& monitor) = 0;
    /// Goes on by AFK-MC2, in place of the members above, right after the first weighRows().
    virtual Proposer beginProposals(const ProposalPlan& plan, Monitor& monitor) = 0;
};

/// Where an engine keeps its rows.
struct Footprint {
    /// The most GPU memory that it has held, and what its GPUs have; 0 on the CPU.
    std::int64_t peakGpuBytes = 0;
    std::int64_t totalGpuBytes = 0;
    /// What has to be fetched again in each pass over the rows.
    std::int64_t streamedBytes = 0;
};

class Engine {
public:
    struct Facts {
        std::string name;   ///< "cuda", "cpu" or "reference".
        std::string device; ///< The hardware, for people.
        /// The shape, type and weights of the rows. Its values may be anywhere, or nowhere.
        Matrix matrix;
        /// Whether each pass reads the rows from a file.
        bool isFed = false;
    };

    /// `threads` is how many work on the host; 0 for all.
    Engine(Facts facts, int threads) : m_facts(std::move(facts)), m_workers(threads) {}
    virtual ~Engine() = default;

    const Facts& facts() const { return m_facts; }
    std::int64_t rows() const { return m_facts.matrix.rows; }
    int columns() const { return m_facts.matrix.columns; }
    /// One per row, or none if all are 1.
    std::span<const float> weights() const { return m_facts.matrix.allWeights(); }
    Workers& workers() { return m_workers; }
    /// copyRows(), with their weights.
    HostMatrix copyWeightedRows(std::span<const std::int64_t> rows);

    virtual Footprint footprint() const { return {}; }
    virtual Survey survey(Monitor& monitor) = 0;
    virtual HostMatrix copyRows(std::span<const std::int64_t> rows) = 0;
    /// An engine of the same kind over other rows, which must outlive it.
    virtual std::unique_ptr<Engine> makeSibling(const Matrix& rows) = 0;

    // Each of these ends the seeding or the run before it. The engine owns what they refer to.

    /// For each row, the point with the least exactDistance, and of equals the first.
    virtual std::vector<std::int32_t> findNearest(const Matrix& points, Monitor& monitor) = 0;
    virtual SeedDistances& beginSeeding(const Matrix& firstSeed, Monitor& monitor) = 0;
    virtual Partition& beginRun(const RunPlan& plan, Monitor& monitor) = 0;
    /// Sketches the rows of `source`, which is this engine or one that it is a part of. The plan
    /// must outlive the result, and that must be gone before the next of these calls.
    virtual std::unique_ptr<MiniBatches> beginBatches(const BatchPlan& plan, Engine& source,
                                                      Monitor& monitor);

protected:
    Facts& describe() { return m_facts; }

private:
    Facts m_facts;
    Workers m_workers;
};

/// What the SeedDistances of engines on the host have in common: the distances, and the total
/// weight of each piece of rows, which a subclass keeps up to date when it accepts a candidate.
class HostSeedDistances : public SeedDistances {
public:
    /// Leaves the distances unset. The engine must outlive it.
    HostSeedDistances(Engine& engine, std::int64_t pieceRows);

    double largest(Weights weights) override;
    std::uint64_t weighRows(double scale) override;
    HostMatrix drawRows(std::span<const std::uint64_t> offsets) override;
    Proposer beginProposals(const ProposalPlan& plan, Monitor& monitor) override;

protected:
    std::uint64_t share(std::int64_t row, double distance) const {
        return seedWeight(weighted(distance, m_weights, row), m_scale);
    }
    RowRange rowsOf(std::int64_t piece) const;
    /// The piece in which an offset lies, and what is left of the offset there.
    std::pair<std::int64_t, std::uint64_t> pieceAt(std::uint64_t offset) const;
    std::int64_t rowAt(std::int64_t piece, std::uint64_t offset) const;

    Engine& m_engine;
    std::int64_t m_pieceRows;
    Buffer<double> m_distances;
    std::vector<std::uint64_t> m_totals;
    double m_scale = 0;

private:
    void forEachPiece(const std::function<void(std::int64_t piece, RowRange rows)>& work);

    const float* m_weights;
};

/// Fills in the distances of proposals, for an engine without a way of its own.
void measureProposals(Engine& engine, std::span<Proposal> proposals, const Matrix& seeds,
                      Monitor& monitor);

/// A fixed sample of an engine's rows that have weight, on the host.
struct RowSample {
    /// All rows, if there are no more than `most`.
    RowSample(Engine& engine, std::int64_t most);

    std::int64_t size() const { return std::ssize(rows); }
    /// From those of all the engine's rows.
    std::vector<std::int32_t> ownLabels(std::span<const std::int32_t> labels) const;

    std::vector<std::int64_t> rows;
    HostMatrix values; ///< With their weights.
};

} // namespace lloydscope
