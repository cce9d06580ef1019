#pragma once

#include "core/kmeans/ExactSums.h"

#include <cuda_runtime.h>

// Work that the threads of a warp or block do together. All of them must make each call.
namespace lloydscope::cuda {

constexpr unsigned allLanes = 0xffffffff;
constexpr float infinity = __builtin_huge_valf();

__device__ inline int lane() {
    return int(threadIdx.x % 32);
}

__device__ inline int warpInBlock() {
    return int(threadIdx.x / 32);
}

__device__ inline std::uint32_t threadInGrid() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline std::uint32_t threadsInGrid() {
    return gridDim.x * blockDim.x;
}

/// A square root within a factor 1 +- 2^-22, in one instruction and without a branch.
__device__ inline float quickRoot(float value) {
    float root = 0;
    asm("sqrt.approx.f32 %0, %1;" : "=f"(root) : "f"(value));
    return root;
}

/// Sums over aligned groups of `width` lanes, a power of two.
template <typename T>
__device__ T sumOverLanes(T value, int width = 32) {
    for (int step = width / 2; step > 0; step /= 2)
        value += __shfl_xor_sync(allLanes, value, step);
    return value;
}

/// The sum over this lane and those before it.
template <typename T>
__device__ T sumThroughLane(T value) {
    for (int step = 1; step < 32; step *= 2) {
        const T earlier = __shfl_up_sync(allLanes, value, step);
        value += lane() >= step ? earlier : 0;
    }
    return value;
}

/// The least (distance, index) pair in each aligned group of `width` lanes.
__device__ inline void leastOverLanes(double& distance, int& index, int width) {
    for (int step = width / 2; step > 0; step /= 2) {
        const double otherDistance = __shfl_xor_sync(allLanes, distance, step);
        const int otherIndex = __shfl_xor_sync(allLanes, index, step);
        if (otherDistance < distance || (otherDistance == distance && otherIndex < index)) {
            distance = otherDistance;
            index = otherIndex;
        }
    }
}

/// Any thread may call this alone.
template <typename T>
__device__ void atomicAdd64(T* target, T amount) {
    static_assert(sizeof(T) == 8);
    atomicAdd(reinterpret_cast<unsigned long long*>(target),
              static_cast<unsigned long long>(amount));
}

/// For floats that are not negative, whose bits order as they do. Any thread may call this alone.
__device__ inline void atomicMaxFloat(float* target, float value) {
    if (value > *const_cast<volatile float*>(target))
        atomicMax(reinterpret_cast<int*>(target), __float_as_int(value));
}

/// Adds every thread's `part` to `total`, with one atomic per block and limb in use.
__device__ inline void addOverBlock(WideSum& total, WideSum& part) {
    __shared__ std::int64_t byWarp[32][WideSum::limbCount];
    for (int limb = 0; limb < WideSum::limbCount; ++limb) {
        std::int64_t amount = part.limbs[limb];
        if (__any_sync(allLanes, amount != 0))
            amount = sumOverLanes(amount);
        if (lane() == 0)
            byWarp[warpInBlock()][limb] = amount;
    }
    __syncthreads();
    if (warpInBlock() == 0) {
        std::int64_t amount = 0;
        for (unsigned warp = 0; lane() < WideSum::limbCount && warp < blockDim.x / 32; ++warp)
            amount += byWarp[warp][lane()];
        // One round of carries keeps the total's limbs far from overflow, however many blocks add.
        const std::int64_t carried = __shfl_up_sync(allLanes, amount >> 32, 1);
        if (lane() + 1 < WideSum::limbCount)
            amount &= 0xffffffff;
        if (lane() > 0)
            amount += carried;
        if (lane() < WideSum::limbCount && amount != 0)
            atomicAdd64(&total.limbs[lane()], amount);
    }
    __syncthreads();
}

/// Gathers a warp's items in shared memory, so that appending them to a global list costs one
/// atomic per batch. The GPU serialises atomics on one address.
template <typename T, int Capacity>
class WarpQueue {
public:
    /// `storage` holds Capacity items for each warp of the block.
    __device__ explicit WarpQueue(T* storage)
        : m_items(storage + std::size_t(warpInBlock()) * Capacity) {}

    /// Whether another push might not fit.
    __device__ bool isFull() const { return m_size > Capacity - 32; }

    __device__ void push(bool wanted, const T& item) {
        const unsigned lanes = __ballot_sync(allLanes, wanted);
        if (wanted)
            m_items[m_size + __popc(lanes & ((1U << lane()) - 1))] = item;
        m_size += __popc(lanes);
    }

    /// Empties the queue, calling `use(place in the queue, item)` on some lane for each item.
    template <typename Use>
    __device__ void drain(Use use) {
        __syncwarp();
        for (int place = lane(); place < m_size; place += 32)
            use(place, m_items[place]);
        __syncwarp();
        m_size = 0;
    }

    /// Like drain, but the places are ones reserved at the end of a global list.
    template <typename Use>
    __device__ void append(std::uint32_t* listSize, Use use) {
        if (m_size == 0)
            return;
        std::uint32_t start = lane() == 0 ? atomicAdd(listSize, m_size) : 0;
        start = __shfl_sync(allLanes, start, 0);
        drain([&](int place, const T& item) { use(start + place, item); });
    }

private:
    T* m_items;
    int m_size = 0;
};

} // namespace lloydscope::cuda
