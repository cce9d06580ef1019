#pragma once

#include "core/data/RowFeed.h"
#include "core/kmeans/Engine.h"

namespace lloydscope {

/// The seeding members of Engine, whose names it shares, for rows from a feed. It works on the
/// threads of `helper`. The arguments of the constructor must outlive it.
///
/// A seed takes one pass: the rows learn of the last seed while they try the next candidates.
class FedSeeding {
public:
    FedSeeding(RowFeed& feed, RowRange range, Engine& helper, std::span<const float> firstSeed,
               Monitor& monitor);

    double largestSeedDistance();
    std::uint64_t weighRows(double scale);
    std::vector<float> drawRows(std::span<const std::uint64_t> offsets);
    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates, Monitor& monitor);
    void acceptCandidate(int index);
    /// The running total of the rows' shares in AFK-MC2.
    Bulk<std::uint64_t> proposalTotals(const ProposalPlan& plan) const;

private:
    using PieceWork = std::function<void(std::int64_t first, const Matrix& rows)>;

    /// Has every row catch up, then calls `work` for its piece, from several threads.
    void pass(Monitor& monitor, const PieceWork& work);
    /// Brings the rows' distances up to date with the latest seed.
    void catchUp(std::int64_t first, const Matrix& rows);
    std::uint64_t share(std::int64_t row, double distance) const;

    RowFeed& m_feed;
    RowRange m_range;
    Engine& m_helper;
    Monitor& m_monitor;
    const float* m_weights;
    std::int64_t m_pieceRows;
    double m_scale = 0;
    Bulk<double> m_distances;
    /// Empty once every row knows of it.
    std::vector<float> m_latestSeed;
    std::vector<float> m_candidates;
    /// Per piece: the total of its shares, and what each candidate would take from that.
    std::vector<std::uint64_t> m_totals;
    std::vector<std::array<std::uint64_t, Engine::maxCandidates>> m_gains;
};

} // namespace lloydscope
