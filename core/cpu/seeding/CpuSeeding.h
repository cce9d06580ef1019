#pragma once

#include "core/cpu/search/Screens.h"
#include "core/kmeans/Engine.h"

namespace lloydscope::cpu {

/// A screen finds the few rows that a candidate may win, and only those are measured exactly. A
/// piece is a block. The arguments of the constructor must outlive it.
class CpuSeeding : public HostSeedDistances {
public:
    /// Throws Error if memory is short.
    CpuSeeding(Engine& engine, RowBlocks& blocks, const Kernels& kernels, Screens& screens,
               const Matrix& firstSeed, Monitor& monitor);

    std::vector<std::uint64_t> tryCandidates(const Matrix& candidates, Monitor& monitor) override;
    void acceptCandidate(int index, Monitor& monitor) override;

private:
    /// What one thread works in.
    struct Scratch {
        Buffer<std::int32_t> panels;
        Buffer<std::int32_t> lists;
        Buffer<double> distances;
    };

    const double* measure(const BlockRows& block, RowList rows, const Matrix& point,
                          const Worker& worker);
    void setDistance(std::int64_t row, double distance);

    RowBlocks& m_blocks;
    const Kernels& m_kernels;
    Screens& m_screens;
    std::vector<Scratch> m_scratch;

    Buffer<float> m_reaches; ///< Upper bounds on the distances, as the screens measure.

    HostMatrix m_candidates;
    /// For each row, a bit for each candidate that is nearer than any seed.
    Buffer<std::uint16_t> m_wins;
    /// For each block, the bits that any of its rows has.
    std::vector<std::uint16_t> m_blockWins;
};

} // namespace lloydscope::cpu
