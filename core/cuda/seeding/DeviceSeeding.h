#pragma once

#include "core/cuda/runtime/DeviceRows.h"
#include "core/cuda/search/NearestSearch.h"
#include "core/cuda/search/Screen.h"
#include "core/kmeans/Engine.h"

#include <array>

namespace lloydscope::cuda {

/// The state of k-means++, in GPU memory.
struct SeedState {
    Matrix matrix;
    double* distances = nullptr; ///< Each row's exactDistance to its nearest seed.
    /// Per row, a bit for each candidate that is nearer than that; 0 between picks.
    std::uint32_t* improvements = nullptr;
    std::uint64_t* chunkWeights = nullptr; ///< One per chunkRows rows.
    double scale = 0;
    const float* candidates = nullptr;
    int candidateCount = 0;
    std::uint64_t* gains = nullptr; ///< One per candidate, 0 before they are tried.
    /// Alternates, so that a pass begins with the rows that the last one left in the cache.
    bool backwards = false;
};

/// AFK-MC2's proposals on the GPU. A proposal's nearest seed is found as a row's nearest
/// centroid is.
class DeviceProposals {
public:
    DeviceProposals(Gpu& gpu, DeviceRows& rows, CudaTuning tuning, const ProposalPlan& plan,
                    Monitor& monitor);

    /// Leaves the distances of streamed rows to the caller.
    std::vector<Proposal> propose(std::span<const std::uint64_t> offsets, const Matrix& seeds,
                                  Monitor& monitor);

private:
    Gpu& m_gpu;
    Matrix m_matrix;
    bool m_measures;
    NearestSearch m_search;
    std::size_t m_seedValues = 0;
    /// In the rows' scratch memory: the running total of the weights, and the last label found.
    std::uint64_t* m_totals = nullptr;
    std::int32_t* m_labels = nullptr;

    DeviceArray<float> m_seeds{m_gpu};
    DeviceArray<std::uint64_t> m_offsets{m_gpu};
    DeviceArray<Proposal> m_proposals{m_gpu};
    DeviceArray<std::uint32_t> m_list{m_gpu};
};

/// One serves all seedings of an engine, and holds the rows' scratch memory from begin() on.
class DeviceSeeding : public SeedDistances {
public:
    DeviceSeeding(Engine& engine, Gpu& gpu, DeviceRows& rows, const CudaTuning& tuning);

    void begin(const Matrix& firstSeed, Monitor& monitor);
    /// Frees what beginProposals() took.
    void end() { m_proposals.reset(); }

    double largest(Weights weights) override;
    std::uint64_t weighRows(double scale) override;
    HostMatrix drawRows(std::span<const std::uint64_t> offsets) override;
    std::vector<std::uint64_t> tryCandidates(const Matrix& candidates, Monitor& monitor) override;
    Trial drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor) override;
    void acceptCandidate(int index, Monitor& monitor) override;
    Proposer beginProposals(const ProposalPlan& plan, Monitor& monitor) override;

private:
    void queueDraw(std::span<const std::uint64_t> offsets);
    void queueTrial(Monitor& monitor);
    std::vector<std::uint64_t> readGains() const;

    Engine& m_engine;
    Gpu& m_gpu;
    DeviceRows& m_rows;
    CudaTuning m_tuning;
    bool m_useScreen;
    std::unique_ptr<DeviceProposals> m_proposals;
    int m_trials = 0;
    SeedState m_state;
    DeviceArray<float> m_candidates{m_gpu};
    HalfCentroidStore m_halfCandidates{m_gpu};
    DeviceArray<double> m_chunkMaxima{m_gpu};
    DeviceArray<std::uint64_t> m_chunkWeights{m_gpu};
    DeviceArray<std::uint64_t> m_gains{m_gpu};
};

} // namespace lloydscope::cuda
