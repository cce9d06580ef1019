#include "core/cuda/Courier.h"

#include <cstring>

namespace lloydscope::cuda {
namespace {

constexpr std::size_t pieceBytes = 1 << 20;
/// Below this, pinning memory and starting threads take longer than the driver's own copy.
constexpr std::size_t plainUploadBytes = 32 << 20;

} // namespace

Courier::Lane& Courier::laneOf(int member) {
    m_gpu.select();
    Lane& lane = m_lanes[member];
    if (!lane.stream)
        lane = {makePinnedBytes(2 * pieceBytes), makeStream(), {makeEvent(), makeEvent()}};
    return lane;
}

void Courier::upload(void* target, std::span<const std::byte> source, Monitor& monitor) {
    monitor.report(Phase::Uploading, 0);
    if (source.size() <= plainUploadBytes) {
        check(cudaMemcpyAsync(target, source.data(), source.size(), cudaMemcpyHostToDevice,
                              m_gpu.stream()));
        m_gpu.finish();
        return;
    }
    m_gpu.finish();
    const auto pieces = divideUp(std::ssize(source), pieceBytes);
    m_crew.forEach(pieces, [&](std::int64_t index, int member) {
        if (member == 0)
            monitor.report(Phase::Uploading, double(index) / double(pieces));
        Lane& lane = laneOf(member);
        const std::size_t offset = index * pieceBytes;
        const std::size_t size = std::min(pieceBytes, source.size() - offset);
        lane.turn ^= 1;
        std::byte* piece = lane.pieces.get() + lane.turn * pieceBytes;
        check(cudaEventSynchronize(lane.emptied[lane.turn].get()));
        std::memcpy(piece, &source[offset], size);
        check(cudaMemcpyAsync(static_cast<std::byte*>(target) + offset, piece, size,
                              cudaMemcpyHostToDevice, lane.stream.get()));
        check(cudaEventRecord(lane.emptied[lane.turn].get(), lane.stream.get()));
    });
    for (const Lane& lane : m_lanes) {
        if (lane.stream)
            check(cudaStreamSynchronize(lane.stream.get()));
    }
}

void Courier::download(std::span<const Parcel> parcels) {
    struct Piece {
        const Parcel* parcel;
        std::size_t first;
        std::size_t items;
    };
    std::size_t total = 0;
    for (const Parcel& parcel : parcels)
        total += parcel.items * parcel.itemBytes;
    // Small pieces keep all members busy, and large ones keep them off each other's huge pages.
    const std::size_t size =
        std::clamp(total / Crew::mostMembers / 2, pieceBytes / 8, 2 * pieceBytes);
    std::vector<Piece> pieces;
    for (const Parcel& parcel : parcels) {
        const std::size_t most = size / parcel.itemBytes;
        for (std::size_t first = 0; first < parcel.items; first += most)
            pieces.push_back({&parcel, first, std::min(most, parcel.items - first)});
    }
    const auto fetch = [&](const Piece& piece, std::byte* buffer, cudaStream_t stream) {
        const Parcel& parcel = *piece.parcel;
        const auto* source = static_cast<const std::byte*>(parcel.source);
        check(cudaMemcpyAsync(buffer, source + piece.first * parcel.itemBytes,
                              piece.items * parcel.itemBytes, cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
        parcel.unpack(buffer, piece.first, piece.items);
    };

    if (total <= pieceBytes / 2) {
        std::vector<std::byte> buffer(std::min(total, size));
        for (const Piece& piece : pieces)
            fetch(piece, buffer.data(), m_gpu.stream());
        return;
    }
    m_gpu.finish();
    m_crew.forEach(std::ssize(pieces), [&](std::int64_t index, int member) {
        const Lane& lane = laneOf(member);
        fetch(pieces[index], lane.pieces.get(), lane.stream.get());
    });
}

} // namespace lloydscope::cuda
