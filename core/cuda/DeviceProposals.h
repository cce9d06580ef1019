#pragma once

#include "core/cuda/Assigner.h"

namespace lloydscope::cuda {

/// The AFK-MC2 members of Engine, on the GPU. A proposal's nearest seed is found as a row's nearest
/// centroid is.
class DeviceProposals {
public:
    DeviceProposals(Gpu& gpu, DeviceRows& rows, CudaTuning tuning, const ProposalPlan& plan,
                    Monitor& monitor);

    /// Leaves the distances of streamed rows to the caller.
    std::vector<Proposal> propose(std::span<const std::uint64_t> offsets,
                                  std::span<const float> seeds, Monitor& monitor);

private:
    Gpu& m_gpu;
    Matrix m_matrix;
    bool m_measures;
    Assigner m_assigner;
    std::size_t m_seedValues = 0;
    /// In the rows' scratch memory: the running total of the weights, and the last label found.
    std::uint64_t* m_totals = nullptr;
    std::int32_t* m_labels = nullptr;

    DeviceArray<float> m_seeds{m_gpu};
    DeviceArray<std::uint64_t> m_offsets{m_gpu};
    DeviceArray<Proposal> m_proposals{m_gpu};
    DeviceArray<std::uint32_t> m_list{m_gpu};
    DeviceArray<std::uint32_t> m_log{m_gpu};
    DeviceArray<IterationRecord> m_record{m_gpu};
    DeviceArray<std::uint32_t> m_counters{m_gpu};
};

} // namespace lloydscope::cuda
