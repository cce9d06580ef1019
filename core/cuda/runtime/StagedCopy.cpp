#include "core/cuda/Courier.h"

#include "core/data/AlignedMemory.h"
#include "core/data/Bulk.h"

#include <sys/mman.h>

#include <cstring>

namespace lloydscope::cuda {
namespace {

constexpr std::size_t trayBytes = 16 << 20;
/// Below these, pinning memory and starting threads take longer than the driver's own copy.
constexpr std::size_t plainUploadBytes = 64 << 20;
constexpr std::size_t plainDownloadBytes = 1 << 20;

/// Some of a parcel's items, and where on a tray they lie.
struct Piece {
    const Parcel* parcel;
    std::size_t first;
    std::size_t items;
    std::size_t offset;

    std::size_t bytes() const { return items * parcel->itemBytes; }
    void unpack(std::byte* tray) const { parcel->unpack(tray + offset, first, items); }
};

using Load = std::vector<Piece>;

/// Cuts the parcels into loads of about `capacity` bytes, a multiple of 16, and no more.
std::vector<Load> packLoads(std::span<const Parcel> parcels, std::size_t capacity) {
    std::vector<Load> loads;
    std::size_t used = capacity;
    for (const Parcel& parcel : parcels) {
        for (std::size_t first = 0; first < parcel.items;) {
            if (used + parcel.itemBytes > capacity) {
                loads.emplace_back();
                used = 0;
            }
            const Piece piece{&parcel, first,
                              std::min(parcel.items - first, (capacity - used) / parcel.itemBytes),
                              used};
            loads.back().push_back(piece);
            first += piece.items;
            used += roundUp(std::int64_t(piece.bytes()), 16);
        }
    }
    return loads;
}

/// The same load in pieces of at most `bytes`.
Load subdivide(const Load& load, std::size_t bytes) {
    Load parts;
    for (const Piece& piece : load) {
        const std::size_t itemBytes = piece.parcel->itemBytes;
        for (std::size_t done = 0; done < piece.items; done += parts.back().items) {
            parts.push_back({piece.parcel, piece.first + done,
                             std::min(piece.items - done, bytes / itemBytes),
                             piece.offset + done * itemBytes});
        }
    }
    return parts;
}

void send(cudaStream_t stream, const Load& load, std::byte* tray) {
    for (const Piece& piece : load) {
        const auto* source = static_cast<const std::byte*>(piece.parcel->source);
        check(cudaMemcpyAsync(tray + piece.offset, source + piece.first * piece.parcel->itemBytes,
                              piece.bytes(), cudaMemcpyDefault, stream));
    }
}

} // namespace

std::byte* Courier::tray(std::size_t turn) {
    if (!m_trays)
        m_trays = makePinnedBytes(2 * trayBytes);
    return m_trays.get() + turn % 2 * trayBytes;
}

void Courier::upload(void* target, std::span<const std::byte> source, Monitor& monitor) {
    const bool plain = source.size() <= plainUploadBytes;
    const std::size_t step = plain ? source.size() : trayBytes;
    for (std::size_t offset = 0; offset < source.size(); offset += step) {
        monitor.report(Phase::Uploading, double(offset) / double(source.size()));
        const auto load = source.subspan(offset, std::min(step, source.size() - offset));
        const std::byte* ready = load.data();
        if (!plain) {
            constexpr std::size_t partBytes = 512 << 10;
            std::byte* filled = tray(offset / step);
            m_crew.forEach(divideUp(std::ssize(load), partBytes), [&](std::size_t part) {
                const std::size_t first = part * partBytes;
                std::memcpy(filled + first, &load[first], std::min(partBytes, load.size() - first));
            });
            ready = filled;
        }
        // The load before must have left, as its tray is the next to be filled.
        m_gpu.finish();
        check(cudaMemcpyAsync(static_cast<std::byte*>(target) + offset, ready, load.size(),
                              cudaMemcpyHostToDevice, m_gpu.stream()));
    }
    m_gpu.finish();
}

/// Threads that fault on the same huge page each clear one, so every page gets one thread.
void Courier::populate(std::span<const std::span<std::byte>> arrays) {
    constexpr std::size_t page = 4096;
    constexpr int populateWrite = 23; // MADV_POPULATE_WRITE, which older headers lack.
    std::vector<std::span<std::byte>> parts;
    for (const std::span<std::byte> array : arrays) {
        void* start = array.data();
        std::size_t size = array.size();
        if (std::align(page, page, start, size) == nullptr)
            continue;
        for (std::span rest(static_cast<std::byte*>(start), size); !rest.empty();) {
            const std::size_t toEdge =
                hugePageBytes - reinterpret_cast<std::uintptr_t>(rest.data()) % hugePageBytes;
            parts.push_back(rest.first(std::min(toEdge, rest.size())));
            rest = rest.subspan(parts.back().size());
        }
    }
    // A refusal only costs time.
    m_crew.forEach(std::ssize(parts), [&](std::size_t part) {
        madvise(parts[part].data(), parts[part].size(), populateWrite);
    });
}

void Courier::download(std::span<const Parcel> parcels,
                       std::span<const std::span<std::byte>> untouched) {
    std::size_t total = 0;
    for (const Parcel& parcel : parcels)
        total += roundUp(std::int64_t(parcel.items * parcel.itemBytes), 16);
    if (total <= (m_trays ? plainDownloadBytes / 8 : plainDownloadBytes)) {
        Bulk<std::byte> buffer(total);
        for (const Load& load : packLoads(parcels, total)) {
            send(m_stream.get(), load, buffer.data());
            check(cudaStreamSynchronize(m_stream.get()));
            for (const Piece& piece : load)
                piece.unpack(buffer.data());
        }
        return;
    }

    const std::size_t capacity = std::min(total, trayBytes);
    const std::vector<Load> loads = packLoads(parcels, capacity);
    send(m_stream.get(), loads.front(), tray(0));
    populate(untouched);
    for (std::size_t turn = 0; turn < loads.size(); ++turn) {
        check(cudaStreamSynchronize(m_stream.get()));
        if (turn + 1 < loads.size())
            send(m_stream.get(), loads[turn + 1], tray(turn + 1));
        const Load parts = subdivide(loads[turn], capacity / Crew::size() / 16 * 16);
        std::byte* arrived = tray(turn);
        m_crew.forEach(std::ssize(parts), [&](std::size_t part) { parts[part].unpack(arrived); });
    }
}

} // namespace lloydscope::cuda
