#pragma once

#include "core/cuda/Crew.h"
#include "core/cuda/Gpu.h"

#include <algorithm>
#include <array>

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

/// Moves large arrays between pageable memory and the GPU, through pinned pieces on a Crew. Both
/// ways first wait for the GPU's stream.
class Courier {
public:
    explicit Courier(Gpu& gpu) : m_gpu(gpu) {}

    void upload(void* target, std::span<const std::byte> source, Monitor& monitor);
    void download(std::span<const Parcel> parcels);

    Crew& crew() { return m_crew; }

private:
    /// What one member of the crew works with: it fills one piece while the GPU reads the other.
    struct Lane {
        PinnedBytes pieces;
        Stream stream;
        std::array<Event, 2> emptied;
        int turn = 0;
    };

    Lane& laneOf(int member);

    Gpu& m_gpu;
    std::array<Lane, Crew::mostMembers> m_lanes;
    Crew m_crew;
};

} // namespace lloydscope::cuda
