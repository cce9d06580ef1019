#include "core/cuda/runtime/RowLoads.cuh"
#include "core/cuda/runtime/RowPasses.h"
#include "core/cuda/runtime/Warp.cuh"
#include "core/cuda/seeding/DeviceSeeding.h"

#include <numeric>

namespace lloydscope::cuda {
namespace {

constexpr int threads = 128;

// A warp per chunk. Without `totals`, adds up each chunk's weights. With them, turns the distances
// into running totals in place, from each chunk's start on.
__global__ void totalKernel(const double* distances, std::int64_t rows, double scale,
                            std::uint64_t evenWeight, std::uint64_t* chunks,
                            std::uint64_t* totals) {
    const std::int64_t chunk = threadInGrid() / 32;
    const std::int64_t end = min(rows, (chunk + 1) * chunkRows);
    if (chunk * chunkRows >= rows)
        return;
    std::uint64_t total = totals != nullptr ? chunks[chunk] : 0;
    for (std::int64_t row = chunk * chunkRows + lane(); row - lane() < end; row += 32) {
        const std::uint64_t weight = row < end ? seedWeight(distances[row], scale) + evenWeight : 0;
        total += sumThroughLane(weight);
        if (totals != nullptr && row < end)
            totals[row] = total;
        total = __shfl_sync(allLanes, total, 31);
    }
    if (totals == nullptr && lane() == 0)
        chunks[chunk] = total;
}

// A thread per offset bisects the totals.
__global__ void locateKernel(const std::uint64_t* totals, std::uint32_t rows,
                             const std::uint64_t* offsets, RowSet list, Proposal* proposals) {
    if (threadInGrid() >= list.capacity)
        return;
    const std::uint64_t offset = offsets[threadInGrid()];
    std::uint32_t low = 0;
    for (std::uint32_t high = rows - 1; low < high;) {
        const std::uint32_t middle = (low + high) / 2;
        if (totals[middle] > offset)
            high = middle;
        else
            low = middle + 1;
    }
    list.list[threadInGrid()] = low;
    proposals[threadInGrid()] = {low, totals[low] - (low > 0 ? totals[low - 1] : 0), 0};
}

// A thread per proposal.
template <typename Row>
__global__ void measureKernel(Matrix matrix, Matrix seeds, const std::int32_t* labels,
                              Proposal* proposals, std::uint32_t count) {
    if (threadInGrid() >= count)
        return;
    Proposal& proposal = proposals[threadInGrid()];
    proposal.distance = loadExactDistance(rowOf<Row>(matrix, proposal.row),
                                          seeds.row<float>(labels[proposal.row]), seeds.columns);
}

CudaTuning forLists(CudaTuning tuning, const ProposalPlan& plan) {
    tuning.pruning = false;
    tuning.sliceRows = plan.mostProposals;
    return tuning;
}

} // namespace

DeviceProposals::DeviceProposals(Gpu& gpu, DeviceRows& rows, CudaTuning tuning,
                                 const ProposalPlan& plan, Monitor& monitor)
    : m_gpu(gpu),
      m_matrix(rows.matrix()),
      m_measures(rows.pool() == nullptr),
      m_search(gpu, rows, forLists(tuning, plan)) {
    if (m_measures)
        m_search.begin(plan.k, false, monitor);
    m_seeds.resize(std::size_t(m_measures ? plan.k : 1) * m_matrix.columns);
    m_seeds.write(0, floatsOf(plan.firstSeed));
    m_offsets.resize(plan.mostProposals);
    m_proposals.resize(plan.mostProposals);
    m_list.resize(plan.mostProposals);

    std::byte* scratch = rows.scratch(m_matrix.rows * (sizeof *m_totals + sizeof *m_labels));
    auto* distances = reinterpret_cast<double*>(scratch);
    m_totals = reinterpret_cast<std::uint64_t*>(scratch);
    m_labels = reinterpret_cast<std::int32_t*>(m_totals + m_matrix.rows);
    check(cudaMemsetAsync(m_labels, 0xff, m_matrix.rows * sizeof *m_labels, gpu.stream()));
    rows.measure(m_seeds.data(), nullptr, true, distances, monitor);

    DeviceArray<std::uint64_t> chunks(gpu);
    chunks.resize(divideUp(m_matrix.rows, chunkRows));
    const auto addUp = [&](std::uint64_t* totals) {
        const int grid = int(divideUp(std::ssize(chunks), threads / 32));
        totalKernel<<<grid, threads, 0, gpu.stream()>>>(distances, m_matrix.rows, plan.scale,
                                                        plan.evenWeight, chunks.data(), totals);
        checkLaunch();
    };
    addUp(nullptr);
    std::vector<std::uint64_t> starts = chunks.read();
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint64_t(0));
    chunks.write(0, starts);
    addUp(m_totals);
}

std::vector<Proposal> DeviceProposals::propose(std::span<const std::uint64_t> offsets,
                                               const Matrix& seeds, Monitor& monitor) {
    const auto count = std::uint32_t(offsets.size());
    const int grid = int(divideUp(count, threads));
    const RowSet list{0, count, m_list.data()};
    locateKernel<<<grid, threads, 0, m_gpu.stream()>>>(m_totals, std::uint32_t(m_matrix.rows),
                                                       m_offsets.assign(offsets), list,
                                                       m_proposals.resize(count));
    checkLaunch();
    if (!m_measures)
        return m_proposals.read();

    m_seeds.write(m_seedValues, floatsOf(seeds).subspan(m_seedValues));
    m_seedValues = seeds.size();
    const Matrix onGpu{m_seeds.data(), seeds.rows, seeds.columns, Location::Device};
    m_search.label(onGpu, list, m_labels, monitor);
    const auto kernel = m_matrix.isNarrow() ? measureKernel<NarrowRow> : measureKernel<FloatRow>;
    kernel<<<grid, threads, 0, m_gpu.stream()>>>(m_matrix, onGpu, m_labels, m_proposals.data(),
                                                 count);
    checkLaunch();
    return m_proposals.read();
}

} // namespace lloydscope::cuda
