#include "core/cuda/SlabPool.h"

#include "core/data/Text.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace lloydscope::cuda {
namespace {

/// Large enough to hide a slab's launches, and small enough to leave most memory to the bays.
std::int64_t chooseSlabRows(const Gpu& gpu, const Matrix& matrix) {
    const std::int64_t bytes = std::min<std::int64_t>(gpu.limitBytes() / 8, 512 << 20);
    // A narrow row's share of the lists outweighs its values.
    const std::int64_t rows = bytes / (std::int64_t(sizeof(float)) * std::max(matrix.columns, 8));
    const std::int64_t wave = std::int64_t(gpu.multiprocessors()) * 128;
    const std::int64_t unit = rows >= wave ? wave : 4;
    return std::min(std::max(unit, rows / unit * unit), roundUp(matrix.rows, 4));
}

bool isPinned(const void* memory) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory));
    return attributes.type == cudaMemoryTypeHost;
}

} // namespace

SlabPool::SlabPool(Gpu& gpu, const Matrix& matrix, const CudaTuning& tuning)
    : m_gpu(gpu),
      m_host(matrix),
      m_slabRows(tuning.slabRows > 0 ? roundUp(tuning.slabRows, 4) : chooseSlabRows(gpu, matrix)),
      m_bayOfSlab(divideUp(matrix.rows, m_slabRows)),
      m_mostBays(std::min(m_bayOfSlab.size(), tuning.bays > 0 ? tuning.bays : SIZE_MAX)) {
    void* values = const_cast<float*>(matrix.values);
    const std::size_t bytes = matrix.size() * sizeof(float);
    if (!isPinned(values)) {
        const cudaError_t status = cudaHostRegister(values, bytes, cudaHostRegisterMapped);
        if (status != cudaSuccess) {
            cudaGetLastError();
            throw GpuFull("The rows do not fit on the GPU, and their " +
                          formatBytes(double(bytes)) +
                          " cannot be pinned for streaming: " + cudaGetErrorString(status) + ".");
        }
        m_pinned.reset(values);
    }
    void* mapped = nullptr;
    check(cudaHostGetDevicePointer(&mapped, values, 0));
    m_mapped = static_cast<const float*>(mapped);
    gpu.reclaim = [this] { return shrink(); };
}

SlabPool::~SlabPool() {
    m_gpu.reclaim = {};
    cudaStreamSynchronize(m_gpu.stream());
    cudaStreamSynchronize(m_copies.get());
}

RowSet SlabPool::rowsOf(std::int64_t slab) const {
    const std::int64_t first = slab * m_slabRows;
    return {std::uint32_t(first), std::uint32_t(std::min(m_slabRows, m_host.rows - first))};
}

void SlabPool::grow() {
    const std::size_t values = m_slabRows * m_host.columns;
    const std::size_t fewest = std::min<std::size_t>(2, m_mostBays);
    const auto reclaim = std::exchange(m_gpu.reclaim, {});
    try {
        while (m_bays.size() < fewest ||
               (m_bays.size() < m_mostBays && m_gpu.hasRoomFor(values * sizeof(float)))) {
            auto bay = std::make_unique<Bay>(m_gpu);
            bay->values.resize(values);
            m_bays.push_back(std::move(bay));
        }
    } catch (const GpuFull&) {
        if (m_bays.size() < fewest) {
            m_gpu.reclaim = reclaim;
            throw;
        }
    }
    m_gpu.reclaim = reclaim;
}

bool SlabPool::shrink() {
    if (m_bays.empty())
        return false;
    check(cudaStreamSynchronize(m_copies.get()));
    vacate(*m_bays.back());
    m_bays.pop_back();
    return true;
}

void SlabPool::vacate(Bay& bay) {
    if (bay.slab >= 0)
        m_bayOfSlab[std::exchange(bay.slab, -1)] = nullptr;
}

void SlabPool::load(Bay& bay, std::int64_t slab) {
    vacate(bay);
    const RowSet rows = rowsOf(slab);
    check(cudaStreamWaitEvent(m_copies.get(), bay.released.get()));
    check(cudaMemcpyAsync(bay.values.data(), m_host.row(rows.first),
                          sizeof(float) * rows.capacity * m_host.columns, cudaMemcpyHostToDevice,
                          m_copies.get()));
    check(cudaEventRecord(bay.arrived.get(), m_copies.get()));
    bay.slab = slab;
    m_bayOfSlab[slab] = &bay;
}

void SlabPool::forEach(const Matrix& whole, const SlabWork& work) {
    grow();
    m_backwards = !m_backwards;
    const std::int64_t slabs = std::ssize(m_bayOfSlab);
    // It is its own inverse.
    const auto slabAt = [&](std::int64_t turn) { return m_backwards ? slabs - 1 - turn : turn; };

    // After a cancel or a shrink, a bay may hold a slab whose turn is far off.
    std::deque<Bay*> idle;
    for (const auto& bay : m_bays) {
        if (bay->slab >= 0 && slabAt(bay->slab) < std::ssize(m_bays))
            continue;
        vacate(*bay);
        check(cudaEventRecord(bay->released.get(), m_gpu.stream()));
        idle.push_back(bay.get());
    }
    for (std::int64_t turn = 0, ordered = 0; turn < slabs; ++turn) {
        for (; ordered < slabs && (m_bayOfSlab[slabAt(ordered)] != nullptr || !idle.empty());
             ++ordered) {
            if (m_bayOfSlab[slabAt(ordered)] == nullptr) {
                load(*idle.front(), slabAt(ordered));
                idle.pop_front();
            }
        }
        Bay& bay = *m_bayOfSlab[slabAt(turn)];
        const RowSet rows = rowsOf(bay.slab);
        Matrix staged = whole;
        staged.values = bay.values.data() - std::int64_t(rows.first) * whole.columns;
        check(cudaStreamWaitEvent(m_gpu.stream(), bay.arrived.get()));
        work(staged, rows);
        check(cudaEventRecord(bay.released.get(), m_gpu.stream()));
        idle.push_back(&bay);
    }
    m_streamedBytes = std::max<std::int64_t>(0, m_host.rows - std::ssize(m_bays) * m_slabRows) *
                      m_host.columns * std::int64_t(sizeof(float));
}

} // namespace lloydscope::cuda
