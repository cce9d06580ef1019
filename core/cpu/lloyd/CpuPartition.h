#pragma once

#include "core/cpu/Kernels.h"
#include "core/cpu/RowBlocks.h"
#include "core/kmeans/History.h"

namespace lloydscope::cpu {

/// Keeps the cluster sums of a run up to date from moves that several threads find at once.
class SumKeeper {
public:
    /// Starts from zero. Throws Error if memory is short.
    SumKeeper(const RowBlocks& blocks, const Kernels& kernels, const SumLayout& layout, int k);

    /// Takes each row out of its old cluster, unless that is -1, and adds it to its new one.
    void apply(std::span<const Move> moves, const Worker& worker);
    /// Completes sums() after the last apply() of an iteration.
    void collect();
    const ClusterSums& sums() const { return m_sums; }

private:
    struct alignas(64) Lock {
        std::mutex mutex;
    };

    Matrix m_matrix;
    const Kernels& m_kernels;
    std::vector<double> m_inverseUnits;
    ClusterSums m_sums;
    /// Threads would collide on few clusters, so there all but the first have sums of their own.
    std::vector<ClusterSums> m_changes;
    /// Otherwise they share the sums, and each lock guards some of the clusters.
    std::vector<Lock> m_locks;
};

} // namespace lloydscope::cpu
