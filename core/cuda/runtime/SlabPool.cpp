#include "core/cuda/runtime/SlabPool.h"

#include "core/base/Text.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace lloydscope::cuda {
namespace {

/// Large enough to hide a slab's launches, and small enough to leave most memory to the buffers.
std::int64_t chooseSlabRows(const Gpu& gpu, const Matrix& matrix) {
    const std::int64_t bytes = std::min<std::int64_t>(gpu.limitBytes() / 8, 512 << 20);
    // A short row's share of the lists and of the half-precision copy outweighs its values.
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
      m_bufferOfSlab(divideUp(matrix.rows, m_slabRows)),
      m_mostBuffers(
          std::min(m_bufferOfSlab.size(), tuning.slabBuffers > 0 ? tuning.slabBuffers : SIZE_MAX)) {
    void* values = const_cast<void*>(matrix.values);
    const std::size_t bytes = matrix.bytes().size();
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
    m_mapped = mapped;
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
    const std::size_t bytes = m_slabRows * m_host.rowBytes();
    const std::size_t fewest = std::min<std::size_t>(2, m_mostBuffers);
    const auto reclaim = std::exchange(m_gpu.reclaim, {});
    try {
        while (m_buffers.size() < fewest ||
               (m_buffers.size() < m_mostBuffers && m_gpu.hasRoomFor(bytes))) {
            auto buffer = std::make_unique<SlabBuffer>(m_gpu);
            buffer->values.resize(bytes);
            m_buffers.push_back(std::move(buffer));
        }
    } catch (const GpuFull&) {
        if (m_buffers.size() < fewest) {
            m_gpu.reclaim = reclaim;
            throw;
        }
    }
    m_gpu.reclaim = reclaim;
}

bool SlabPool::shrink() {
    if (m_buffers.empty())
        return false;
    check(cudaStreamSynchronize(m_copies.get()));
    vacate(*m_buffers.back());
    m_buffers.pop_back();
    return true;
}

void SlabPool::vacate(SlabBuffer& buffer) {
    if (buffer.slab >= 0)
        m_bufferOfSlab[std::exchange(buffer.slab, -1)] = nullptr;
}

void SlabPool::load(SlabBuffer& buffer, std::int64_t slab) {
    vacate(buffer);
    const RowSet rows = rowsOf(slab);
    check(cudaStreamWaitEvent(m_copies.get(), buffer.released.get()));
    check(cudaMemcpyAsync(buffer.values.data(), m_host.address(rows.first),
                          rows.capacity * m_host.rowBytes(), cudaMemcpyHostToDevice,
                          m_copies.get()));
    check(cudaEventRecord(buffer.arrived.get(), m_copies.get()));
    buffer.slab = slab;
    m_bufferOfSlab[slab] = &buffer;
}

void SlabPool::forEach(const Matrix& whole, const SlabWork& work) {
    grow();
    m_backwards = !m_backwards;
    const std::int64_t slabs = std::ssize(m_bufferOfSlab);
    // It is its own inverse.
    const auto slabAt = [&](std::int64_t turn) { return m_backwards ? slabs - 1 - turn : turn; };

    // After a cancel or a shrink, a buffer may hold a slab whose turn is far off.
    std::deque<SlabBuffer*> idle;
    for (const auto& buffer : m_buffers) {
        if (buffer->slab >= 0 && slabAt(buffer->slab) < std::ssize(m_buffers))
            continue;
        vacate(*buffer);
        check(cudaEventRecord(buffer->released.get(), m_gpu.stream()));
        idle.push_back(buffer.get());
    }
    for (std::int64_t turn = 0, ordered = 0; turn < slabs; ++turn) {
        for (; ordered < slabs && (m_bufferOfSlab[slabAt(ordered)] != nullptr || !idle.empty());
             ++ordered) {
            if (m_bufferOfSlab[slabAt(ordered)] == nullptr) {
                load(*idle.front(), slabAt(ordered));
                idle.pop_front();
            }
        }
        SlabBuffer& buffer = *m_bufferOfSlab[slabAt(turn)];
        const RowSet rows = rowsOf(buffer.slab);
        Matrix staged = whole;
        staged.values = buffer.values.data() - std::int64_t(rows.first) * whole.rowBytes();
        check(cudaStreamWaitEvent(m_gpu.stream(), buffer.arrived.get()));
        work(staged, rows);
        check(cudaEventRecord(buffer.released.get(), m_gpu.stream()));
        idle.push_back(&buffer);
    }
    m_streamedBytes = std::max<std::int64_t>(0, m_host.rows - std::ssize(m_buffers) * m_slabRows) *
                      m_host.rowBytes();
}

} // namespace lloydscope::cuda
