#pragma once

#include "core/cuda/prepare/CudaBatch.h"

namespace lloydscope::cuda {

/// Ranks the columns of a plan, a band of them at a time. It queues its work on the GPU's stream.
class CudaRanks {
public:
    /// The plan must outlive it. Throws GpuFull.
    CudaRanks(Gpu& gpu, const RankPlan& plan);

    /// The empty list of the band that begins at this column.
    KeyList beginBand(int first);
    /// Sorts the list, which has been filled, and adds up its ranks. Throws LeftToHost unless it
    /// has as many keys as planned.
    void endBand(const KeyList& list);

    /// One for each row.
    const std::int32_t* groups() const { return m_groups.data(); }
    /// Waits for them.
    std::vector<RankSums> sums() const { return m_sums.read(); }

private:
    int endOfBand(int first) const;

    Gpu& m_gpu;
    const RankPlan& m_plan;
    int m_groupBits;
    DeviceArray<std::int32_t> m_groups{m_gpu};
    DeviceArray<double> m_origins{m_gpu};
    DeviceArray<std::int64_t> m_starts{m_gpu};
    DeviceArray<RankSums> m_sums{m_gpu};
    DeviceArray<unsigned long long> m_size{m_gpu};
    DeviceArray<std::uint64_t> m_keys{m_gpu};
    DeviceArray<std::uint64_t> m_spareKeys{m_gpu};
    DeviceArray<std::byte> m_scratch{m_gpu};
};

} // namespace lloydscope::cuda
