#pragma once

#include "core/cpu/Screens.h"

namespace lloydscope::cpu {

/// Each row's exactDistance to its nearest seed, for the seeding members of Engine, whose names it
/// shares. A screen finds the few rows that a candidate may win, and only those are measured
/// exactly. The arguments of the constructor must outlive it.
class SeedDistances {
public:
    /// Throws Error if memory is short.
    SeedDistances(RowBlocks& blocks, const Kernels& kernels, Screens& screens,
                  std::span<const float> firstSeed, Monitor& monitor);

    double largest() const;
    std::uint64_t weighRows(double scale);
    /// The rows' numbers.
    std::vector<std::int64_t> drawRows(std::span<const std::uint64_t> offsets) const;
    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates, Monitor& monitor);
    void acceptCandidate(int index, Monitor& monitor);

private:
    /// What one thread works in.
    struct Desk {
        Buffer<std::int32_t> panels;
        Buffer<std::int32_t> lists;
        Buffer<double> distances;
    };

    std::uint64_t share(std::int64_t row, double distance) const;
    const double* measure(const Block& block, RowList rows, const float* point,
                          const Worker& worker) const;
    void setDistance(std::int64_t row, double distance);

    RowBlocks& m_blocks;
    const Kernels& m_kernels;
    Screens& m_screens;
    std::vector<Desk> m_desks;

    Buffer<double> m_distances;
    Buffer<float> m_reaches; ///< Upper bounds on the same, as the screens measure.
    double m_scale = 0;
    std::vector<std::uint64_t> m_blockWeights;

    std::vector<float> m_candidates;
    /// For each row, a bit for each candidate that is nearer than any seed.
    Buffer<std::uint16_t> m_wins;
    /// For each block, the bits that any of its rows has.
    std::vector<std::uint16_t> m_blockWins;
};

} // namespace lloydscope::cpu
