#include "core/cuda/CudaEngine.h"
#include "core/cuda/runtime/StagedCopy.h"
#include "core/neighbours/Epoch.h"

namespace lloydscope {
namespace {

using namespace cuda;

// A thread per point, in the blocks of the host. Nothing here lies beyond the last point, so the
// repellers wrap around by their index.
template <std::size_t Dimensions>
__global__ void __launch_bounds__(blockPoints) moveKernel(Epoch epoch) {
    __shared__ std::uint32_t repellers[repulsionsPerEpoch];
    if (threadIdx.x < repulsionsPerEpoch)
        repellers[threadIdx.x] = std::uint32_t(epoch.firstRepeller(blockIdx.x, int(threadIdx.x)));
    __syncthreads();
    const std::int64_t own = std::int64_t(blockIdx.x) * blockPoints + threadIdx.x;
    if (own >= epoch.points)
        return;
    const auto positionOf = [&](std::int64_t point) {
        std::array<float, Dimensions> position{};
        for (std::size_t axis = 0; axis < Dimensions; ++axis)
            position[axis] = __ldg(epoch.from + axis * epoch.stride + point);
        return position;
    };

    std::array<float, Dimensions> position = positionOf(own);
    for (int turn = 0, repelled = 0; turn < partnersPerEpoch; ++turn) {
        position = stepped<Force::Attraction>(position, positionOf(epoch.partnersOf(turn)[own]),
                                              epoch.likeness, epoch.rate);
        for (; repelled < Epoch::repulsionsThrough(turn); ++repelled) {
            const std::uint32_t other =
                (repellers[repelled] + threadIdx.x) % std::uint32_t(epoch.points);
            position =
                stepped<Force::Repulsion>(position, positionOf(other), epoch.likeness, epoch.rate);
        }
    }
    for (std::size_t axis = 0; axis < Dimensions; ++axis)
        epoch.to[axis * epoch.stride + own] = position[axis];
}

class CudaLayout final : public DeviceLayout {
public:
    CudaLayout(const Epoch& first, const CudaTuning& tuning, Monitor& monitor)
        : m_gpu(tuning.device, tuning.memoryLimit), m_size(first.dimensions * first.stride) {
        const std::span partners(first.partners, partnerSlots * first.stride);
        m_copy.upload(m_partners.resize(partners.size()), std::as_bytes(partners), monitor);
        m_from = m_positions.fill(2 * m_size, 0);
        m_to = m_from + m_size;
        m_positions.write(0, {first.from, m_size});
    }

    void move(Epoch epoch, Monitor& monitor) override {
        m_gpu.select();
        epoch.partners = m_partners.data();
        epoch.from = m_from;
        epoch.to = m_to;
        const auto kernel = epoch.dimensions == 2 ? moveKernel<2> : moveKernel<3>;
        kernel<<<int(divideUp(epoch.points, blockPoints)), blockPoints, 0, m_gpu.stream()>>>(epoch);
        checkLaunch();
        std::swap(m_from, m_to);
        m_gpu.finish(monitor);
    }

    void read(std::span<float> positions) override { m_gpu.read(m_from, positions); }

private:
    Gpu m_gpu;
    Workers m_workers{0};
    StagedCopy m_copy{m_gpu, m_workers};
    std::size_t m_size;
    DeviceArray<std::int32_t> m_partners{m_gpu};
    DeviceArray<float> m_positions{m_gpu};
    float* m_from = nullptr;
    float* m_to = nullptr;
};

} // namespace

std::unique_ptr<DeviceLayout> makeCudaLayout(const Epoch& first, const CudaTuning& tuning,
                                             Monitor& monitor) {
    return std::make_unique<CudaLayout>(first, tuning, monitor);
}

} // namespace lloydscope
