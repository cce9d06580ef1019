#pragma once

#include "core/base/Parallel.h"
#include "core/cuda/runtime/Gpu.h"

#include <algorithm>

namespace lloydscope::cuda {

/// An array in GPU memory, and what the host does with it piece by piece.
struct Download {
    const void* source;
    std::size_t items;
    std::size_t itemBytes;
    /// May be called from several threads at once.
    std::function<void(void* piece, std::size_t firstItem, std::size_t items)> unpack;

    /// A plain copy into `target`.
    template <typename T>
    static Download of(const T* source, std::span<T> target) {
        return {source, target.size(), sizeof(T),
                [target](void* piece, std::size_t first, std::size_t count) {
                    std::copy_n(static_cast<const T*>(piece), count, &target[first]);
                }};
    }
};

/// Copies large arrays between pageable memory and the GPU, through two pinned buffers. One travels
/// while several threads work on the other, since one thread moves memory at a fraction of the
/// link's rate. Both ways end on arrival.
class StagedCopy {
public:
    StagedCopy(Gpu& gpu, Workers& workers) : m_gpu(gpu), m_workers(workers) {}
    /// An exception may have left a buffer under way.
    ~StagedCopy() {
        cudaStreamSynchronize(m_stream.get());
        cudaStreamSynchronize(m_gpu.stream());
    }

    void upload(void* target, std::span<const std::byte> source, Monitor& monitor);
    /// Runs beside the work on the GPU's stream, so the downloads must be complete.
    /// `untouched` is new memory that the downloads will fill.
    void download(std::span<const Download> downloads,
                  std::span<const std::span<std::byte>> untouched = {});

private:
    void forEach(std::int64_t parts, const std::function<void(std::size_t)>& work);
    std::byte* stage(std::size_t turn);

    Gpu& m_gpu;
    Workers& m_workers;
    std::size_t m_uploadedBytes = 0;
    std::size_t m_downloadedBytes = 0;
    PinnedBytes m_stages;
    Stream m_stream = makeStream();
};

} // namespace lloydscope::cuda
