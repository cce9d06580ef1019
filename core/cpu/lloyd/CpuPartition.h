#pragma once

#include "core/cpu/search/NearestSearch.h"
#include "core/kmeans/Partition.h"

namespace lloydscope::cpu {

/// Lloyd's iterations on a NearestSearch. The sums follow the moves on the threads that find them.
/// The arguments of the constructor must outlive it.
class CpuPartition : public Partition {
public:
    /// Throws Error if memory is short.
    CpuPartition(RowBlocks& blocks, const Kernels& kernels, Screens& screens, const RunPlan& plan,
                 bool pruning);

    void assign(const Matrix& centroids, Monitor& monitor) override;
    Iteration commit() override;
    const ClusterSums& sums() override { return m_sums; }
    std::vector<std::int32_t> labels() override { return m_search.labels(); }
    std::vector<FarRow> farthestRows(const Matrix& centroids, int count, Monitor& monitor) override;

private:
    /// Takes each row out of its old cluster, unless that is -1, and adds it to its new one.
    void apply(std::span<const Move> moves, const Worker& worker);

    struct alignas(64) Lock {
        std::mutex mutex;
    };

    RowBlocks& m_blocks;
    const Kernels& m_kernels;
    bool m_recordMoves;
    std::vector<double> m_inverseUnits;
    ClusterSums m_sums;
    NearestSearch m_search;
    /// Threads would collide on few clusters, so there all but the first have sums of their own.
    std::vector<ClusterSums> m_changes;
    /// Otherwise they share the sums, and each lock guards some of the clusters.
    std::vector<Lock> m_locks;
};

} // namespace lloydscope::cpu
