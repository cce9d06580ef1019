#include "core/cuda/prepare/CudaRanks.h"

#include <cub/device/device_radix_sort.cuh>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 256;

/// How many of the sorted keys have a rankKey() below `bound`.
__device__ std::uint64_t countBelow(const std::uint64_t* keys, std::int64_t size, int groupBits,
                                    std::uint64_t bound) {
    std::int64_t first = 0;
    for (std::int64_t end = size; first < end;) {
        const std::int64_t middle = first + (end - first) / 2;
        if (std::uint32_t(keys[middle] >> groupBits) < bound)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

// A column for each x, whose keys the threads of all y share. Neighbours search for nearly the same
// value, so they read the same keys.
__global__ void __launch_bounds__(threads)
    winsKernel(const std::uint64_t* sorted, const std::int64_t* starts, int groupBits, int groups,
               RankSums* all) {
    const std::int64_t* own = starts + std::size_t(2) * blockIdx.x;
    const std::uint64_t* keys = sorted + (own[0] - starts[0]);
    const std::int64_t reference = own[1] - own[0];
    for (std::int64_t place = blockIdx.y * threads + threadIdx.x; place < own[2] - own[0];
         place += std::int64_t(gridDim.y) * threads) {
        const std::uint64_t key = std::uint32_t(keys[place] >> groupBits);
        RankSums& sums =
            all[std::size_t(blockIdx.x) * groups + (keys[place] & ((1ULL << groupBits) - 1))];
        atomicAdd(reinterpret_cast<unsigned long long*>(&sums.twiceWins),
                  countBelow(keys, reference, groupBits, key) +
                      countBelow(keys, reference, groupBits, key + 1));
        if (key < rankKeyOfZero)
            atomicAdd(reinterpret_cast<unsigned long long*>(&sums.negatives), 1);
    }
}

} // namespace

CudaRanks::CudaRanks(Gpu& gpu, const RankPlan& plan)
    : m_gpu(gpu), m_plan(plan), m_groupBits(int(std::bit_width(unsigned(plan.count - 1)))) {
    m_groups.assign(plan.groups);
    m_origins.assign(plan.origins);
    m_starts.assign(plan.starts);
    m_sums.fill(std::size_t(plan.count) * plan.columns(), 0);
    std::int64_t most = 1;
    for (int first = 0; first < plan.columns(); first = endOfBand(first))
        most = std::max(most, plan.start(endOfBand(first)) - plan.start(first));
    m_keys.resize(most);
    m_spareKeys.resize(most);
}

int CudaRanks::endOfBand(int first) const {
    // Both copies of the keys take at most a third of the memory, and leave the rest to the rows.
    const std::int64_t room = std::min<std::int64_t>(1 << 29, m_gpu.limitBytes() / 3 / 16);
    return int(std::min<std::int64_t>(m_plan.endOfBand(first, room),
                                      first + (std::int64_t(1) << (31 - m_groupBits))));
}

KeyList CudaRanks::beginBand(int first) {
    const int end = endOfBand(first);
    return {.first = first,
            .end = end,
            .against = m_plan.against.value_or(-1),
            .groupBits = m_groupBits,
            .origins = m_origins.data(),
            .keys = m_keys.data(),
            .capacity = std::uint64_t(m_plan.start(end) - m_plan.start(first)),
            .size = m_size.fill(1, 0)};
}

void CudaRanks::endBand(const KeyList& list) {
    if (m_size.read()[0] != list.capacity)
        throw prepare::LeftToHost();
    if (list.capacity == 0)
        return;
    const int columns = list.end - list.first;
    const int endBit = m_groupBits + 33 + int(std::bit_width(unsigned(columns - 1)));
    cub::DoubleBuffer<std::uint64_t> keys(m_keys.data(), m_spareKeys.data());
    std::size_t bytes = 0;
    const auto sort = [&](void* scratch) {
        check(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, list.capacity, m_groupBits,
                                             endBit, m_gpu.stream()));
    };
    sort(nullptr);
    sort(m_scratch.resize(bytes));
    const dim3 grid(columns, divideUp(std::int64_t(64) * m_gpu.multiprocessors(), columns));
    winsKernel<<<grid, threads, 0, m_gpu.stream()>>>(
        keys.Current(), m_starts.data() + std::size_t(2) * list.first, m_groupBits, m_plan.count,
        m_sums.data() + std::size_t(list.first) * m_plan.count);
    checkLaunch();
}

} // namespace lloydscope::cuda
