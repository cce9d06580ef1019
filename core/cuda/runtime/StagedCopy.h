#pragma once

#include "core/cuda/Crew.h"
#include "core/cuda/Gpu.h"

#include <algorithm>

namespace lloydscope::cuda {

/// An array in GPU memory, and what the host does with it piece by piece.
struct Parcel {
    const void* source;
    std::size_t items;
    std::size_t itemBytes;
    /// May be called from several threads at once.
    std::function<void(void* piece, std::size_t firstItem, std::size_t items)> unpack;

    /// A plain copy into `target`.
    template <typename T>
    static Parcel of(const T* source, std::span<T> target) {
        return {source, target.size(), sizeof(T),
                [target](void* piece, std::size_t first, std::size_t count) {
                    std::copy_n(static_cast<const T*>(piece), count, &target[first]);
                }};
    }
};

/// Moves large arrays between pageable memory and the GPU, on two pinned trays: a Crew works on one
/// while the other travels. Both ways end on arrival.
class Courier {
public:
    explicit Courier(Gpu& gpu) : m_gpu(gpu) {}
    /// An exception may have left a tray under way.
    ~Courier() { cudaStreamSynchronize(m_stream.get()); }

    void upload(void* target, std::span<const std::byte> source, Monitor& monitor);
    /// Runs beside the work on the GPU's stream, so the parcels must be complete.
    /// `untouched` is new memory that the parcels will fill.
    void download(std::span<const Parcel> parcels,
                  std::span<const std::span<std::byte>> untouched = {});

    Crew& crew() { return m_crew; }

private:
    std::byte* tray(std::size_t turn);
    void populate(std::span<const std::span<std::byte>> arrays);

    Gpu& m_gpu;
    PinnedBytes m_trays;
    Stream m_stream = makeStream();
    Crew m_crew;
};

} // namespace lloydscope::cuda
