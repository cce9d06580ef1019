#pragma once

#include "core/cuda/CudaEngine.h"
#include "core/cuda/search/Query.h"

namespace lloydscope::cuda {

/// `staged` is the whole matrix, at an address where only the rows of `slab` may be accessed.
using SlabWork = std::function<void(const Matrix& staged, RowSet slab)>;

/// Brings a host matrix that does not fit on the GPU there slab by slab, on a stream of its own.
///
/// It pins the matrix where it is, and has as many buffers as fit beside the engine's other memory.
/// Passes alternate in direction, so each begins with the slabs that the last one left in the
/// buffers, and only the others cross the link.
class SlabPool {
public:
    /// Throws GpuFull if the matrix cannot be pinned.
    SlabPool(Gpu& gpu, const Matrix& matrix, const CudaTuning& tuning);
    ~SlabPool();

    /// Where kernels can read single rows across the link.
    const void* mapped() const { return m_mapped; }
    std::int64_t slabRows() const { return m_slabRows; }
    /// What the latest pass left outside the buffers.
    std::int64_t streamedBytes() const { return m_streamedBytes; }

    /// Has `work` queue each slab's kernels; it must not allocate. `whole` lends its other members
    /// to the staged matrix. Throws GpuFull if not even two buffers fit.
    void forEach(const Matrix& whole, const SlabWork& work);
    /// Gives up one buffer between passes, if there is one.
    bool shrink();

private:
    struct SlabBuffer {
        explicit SlabBuffer(Gpu& gpu) : values(gpu) {}

        DeviceArray<std::byte> values;
        Event arrived = makeEvent();
        Event released = makeEvent();
        std::int64_t slab = -1;
    };

    void grow();
    RowSet rowsOf(std::int64_t slab) const;
    void vacate(SlabBuffer& buffer);
    void load(SlabBuffer& buffer, std::int64_t slab);

    Gpu& m_gpu;
    Matrix m_host;
    std::unique_ptr<void, Releaser<cudaHostUnregister>> m_pinned;
    const void* m_mapped = nullptr;
    std::int64_t m_slabRows;
    std::int64_t m_streamedBytes = 0;
    bool m_backwards = true;
    Stream m_copies = makeStream();
    std::vector<std::unique_ptr<SlabBuffer>> m_buffers;
    std::vector<SlabBuffer*> m_bufferOfSlab;
    std::size_t m_mostBuffers;
};

} // namespace lloydscope::cuda
