#pragma once

#include "core/cpu/search/BlockSearch.h"
#include "core/cpu/search/Screens.h"
#include "core/kmeans/History.h"

namespace lloydscope::cpu {

/// Finds each row's nearest of K centroids, again and again as they move, and carries bounds from
/// one search to the next. The arguments of the constructor must outlive it.
class NearestSearch {
public:
    /// Takes the rows of a block that change their label, on the thread that found them. In the
    /// first search these are all rows, from -1.
    using MoveSink = std::function<void(std::span<const Move>, const Worker&)>;

    /// Throws Error if memory is short even without pruning.
    NearestSearch(RowBlocks& blocks, const Kernels& kernels, Screens& screens, int k, bool pruning);

    /// The labels do not change until commit(). `sink` may be empty.
    void search(const Matrix& centroids, const MoveSink& sink, Monitor& monitor);
    /// Adopts what search() found, and returns how many labels that changes. After the first
    /// search, it adds those changes to `moves`, if given.
    std::int64_t commit(Buffer<Move>* moves = nullptr);
    bool hasLabels() const { return m_labelled; }
    /// The labels of the rows of a block; -1 before the first commit.
    void copyLabels(const Block& block, std::int32_t* out) const;
    void copyLabels(std::int32_t* out) const;
    std::vector<std::int32_t> labels() const;

private: /// What one thread works in.
    struct Scratch {
        BlockSearch search;
        Buffer<std::int32_t> slots;
        Buffer<float> bounds; ///< Only without pruning.
        std::vector<Move> moves;
    };

    std::int64_t boundsPerBlock() const;
    void takeCentroids(const Matrix& centroids, Monitor& monitor);
    void summariseDrifts();
    void searchBlock(const Block& block, const Matrix& centroids,
                     const std::optional<ScreenView>& integer, const MoveSink& sink,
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
    HostMatrix m_centroids;      ///< Those of the last search(), in cluster order.
    std::vector<float> m_drifts; ///< Of each slot.
    std::vector<GroupDrift> m_groupDrifts;

    Buffer<std::int32_t> m_slots; ///< Of each row, as of the last commit().
    Buffer<float> m_bounds;       ///< For each block: upper bounds, then each group's lower ones.
    std::vector<std::vector<Move>> m_moves; ///< For each block, waiting for commit().
    std::vector<std::unique_ptr<Scratch>> m_scratch;
};

} // namespace lloydscope::cpu
