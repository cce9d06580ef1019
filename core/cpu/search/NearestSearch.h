#pragma once

#include "core/cpu/BlockSearch.h"
#include "core/cpu/Screens.h"
#include "core/kmeans/History.h"

namespace lloydscope::cpu {

/// The labels of one run, and what it carries between iterations to find the next ones faster.
/// The arguments of the constructor must outlive it.
class NearestSearch {
public:
    /// Takes the rows of a block that change cluster, on the thread that found them. In the first
    /// iteration these are all rows, from cluster -1.
    using MoveSink = std::function<void(std::span<const Move>, const Worker&)>;

    /// Throws Error if memory is short even without pruning.
    NearestSearch(RowBlocks& blocks, const Kernels& kernels, Screens& screens, int k, bool pruning);

    /// As Engine::assign.
    void assign(std::span<const float> centroids, const MoveSink& sink, Monitor& monitor);
    /// As Engine::commit.
    Step commit(bool recordMoves);
    /// The labels of the rows of a block; -1 before the first commit.
    void copyLabels(const Block& block, std::int32_t* out) const;
    std::vector<std::int32_t> labels() const;

private:
    void copyLabels(std::int32_t* out) const;
    /// What one thread works in.
    struct Desk {
        BlockSearch search;
        Buffer<std::int32_t> slots;
        Buffer<float> bounds; ///< Only without pruning.
        std::vector<Move> moves;
    };

    std::int64_t boundsPerBlock() const;
    void takeCentroids(std::span<const float> centroids, Monitor& monitor);
    void summariseDrifts();
    void assignBlock(const Block& block, CentroidViews views, const MoveSink& sink,
                     const Worker& worker);
    void judgeIntegerScreen();

    RowBlocks& m_blocks;
    const Kernels& m_kernels;
    Screens& m_screens;
    Grouping m_groups;
    bool m_pruning;
    bool m_labelled = false;
    /// For how many more iterations the integer screen is left out.
    int m_integerRest = 0;

    std::vector<std::int32_t> m_clusters; ///< Of each slot.
    std::vector<std::int32_t> m_slotsOfClusters;
    Buffer<float> m_centroids;   ///< Those of the last assign(), in cluster order.
    std::vector<float> m_drifts; ///< Of each slot.
    std::vector<GroupDrift> m_groupDrifts;

    Buffer<std::int32_t> m_slots; ///< Of each row, as of the last commit().
    Buffer<float> m_bounds;       ///< For each block: upper bounds, then each group's lower ones.
    std::vector<std::vector<Move>> m_moves; ///< For each block, waiting for commit().
    std::vector<std::unique_ptr<Desk>> m_desks;
};

} // namespace lloydscope::cpu
