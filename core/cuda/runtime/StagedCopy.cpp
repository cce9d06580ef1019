#include "core/cuda/runtime/StagedCopy.h"

#include "core/base/Memory.h"

#include <cstring>

namespace lloydscope::cuda {
namespace {

constexpr std::size_t stageBytes = 16 << 20;
/// Below these, pinning memory and starting threads take longer than the driver's own copy.
constexpr std::size_t plainUploadBytes = 64 << 20;
constexpr std::size_t plainDownloadBytes = 8 << 20;
/// The same once the buffers are pinned. Downloads of more add up toward the limit above.
constexpr std::size_t smallDownloadBytes = 128 << 10;

/// Some of a download's items, and where on a buffer they lie.
struct Piece {
    const Download* download;
    std::size_t first;
    std::size_t items;
    std::size_t offset;

    std::size_t bytes() const { return items * download->itemBytes; }
    void unpack(std::byte* staged) const { download->unpack(staged + offset, first, items); }
};

using Load = std::vector<Piece>;

/// Cuts the downloads into loads of about `capacity` bytes, a multiple of 16, and no more.
std::vector<Load> packLoads(std::span<const Download> downloads, std::size_t capacity) {
    std::vector<Load> loads;
    std::size_t used = capacity;
    for (const Download& download : downloads) {
        for (std::size_t first = 0; first < download.items;) {
            if (used + download.itemBytes > capacity) {
                loads.emplace_back();
                used = 0;
            }
            const Piece piece{
                &download, first,
                std::min(download.items - first, (capacity - used) / download.itemBytes), used};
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
        const std::size_t itemBytes = piece.download->itemBytes;
        for (std::size_t done = 0; done < piece.items; done += parts.back().items) {
            parts.push_back({piece.download, piece.first + done,
                             std::min(piece.items - done, bytes / itemBytes),
                             piece.offset + done * itemBytes});
        }
    }
    return parts;
}

void send(cudaStream_t stream, const Load& load, std::byte* staged) {
    for (const Piece& piece : load) {
        const auto* source = static_cast<const std::byte*>(piece.download->source);
        check(cudaMemcpyAsync(staged + piece.offset,
                              source + piece.first * piece.download->itemBytes, piece.bytes(),
                              cudaMemcpyDefault, stream));
    }
}

} // namespace

std::byte* StagedCopy::stage(std::size_t turn) {
    if (!m_stages)
        m_stages = makePinnedBytes(2 * stageBytes);
    return m_stages.get() + turn % 2 * stageBytes;
}

void StagedCopy::forEach(std::int64_t parts, const std::function<void(std::size_t)>& work) {
    m_workers.forEachRange(parts, 1, [&](std::int64_t part, std::int64_t) { work(part); });
}

void StagedCopy::upload(void* target, std::span<const std::byte> source, Monitor& monitor) {
    m_uploadedBytes += source.size();
    const bool plain =
        source.size() <= stageBytes / 2 || (!m_stages && m_uploadedBytes <= plainUploadBytes);
    const std::size_t step = plain ? source.size() : stageBytes;
    for (std::size_t offset = 0; offset < source.size(); offset += step) {
        monitor.report(Phase::Uploading, double(offset) / double(source.size()));
        const auto load = source.subspan(offset, std::min(step, source.size() - offset));
        const std::byte* ready = load.data();
        if (!plain) {
            constexpr std::size_t partBytes = 512 << 10;
            std::byte* filled = stage(offset / step);
            forEach(divideUp(std::ssize(load), partBytes), [&](std::size_t part) {
                const std::size_t first = part * partBytes;
                std::memcpy(filled + first, &load[first], std::min(partBytes, load.size() - first));
            });
            ready = filled;
        }
        // The load before must have left, as its buffer is the next to be filled.
        m_gpu.finish();
        check(cudaMemcpyAsync(static_cast<std::byte*>(target) + offset, ready, load.size(),
                              cudaMemcpyHostToDevice, m_gpu.stream()));
    }
    m_gpu.finish();
}

void StagedCopy::download(std::span<const Download> downloads,
                          std::span<const std::span<std::byte>> untouched) {
    std::size_t total = 0;
    for (const Download& download : downloads)
        total += roundUp(std::int64_t(download.items * download.itemBytes), 16);
    m_downloadedBytes += total > smallDownloadBytes ? total : 0;
    if (total <= smallDownloadBytes || (!m_stages && m_downloadedBytes <= plainDownloadBytes)) {
        Buffer<std::byte> buffer(total);
        for (const Load& load : packLoads(downloads, total)) {
            send(m_stream.get(), load, buffer.data());
            check(cudaStreamSynchronize(m_stream.get()));
            for (const Piece& piece : load)
                piece.unpack(buffer.data());
        }
        return;
    }

    const std::size_t capacity = std::min(total, stageBytes);
    const std::vector<Load> loads = packLoads(downloads, capacity);
    send(m_stream.get(), loads.front(), stage(0));
    m_workers.populate(untouched);
    for (std::size_t turn = 0; turn < loads.size(); ++turn) {
        check(cudaStreamSynchronize(m_stream.get()));
        if (turn + 1 < loads.size())
            send(m_stream.get(), loads[turn + 1], stage(turn + 1));
        const Load parts = subdivide(loads[turn], capacity / m_workers.count() / 16 * 16);
        std::byte* arrived = stage(turn);
        forEach(std::ssize(parts), [&](std::size_t part) { parts[part].unpack(arrived); });
    }
}

} // namespace lloydscope::cuda
