#pragma once

#include "core/cuda/Hopper.cuh"
#include "core/cuda/ScreenJudge.cuh"

// The pipeline that feeds the wgmma screen. A block has three warpgroups. In the first, two warps
// gather 128 rows, one thread publishes them and one fetches centroids; each of the others
// multiplies 64 of the rows. Operands travel in slices of 64 columns through two rings in shared
// memory.
namespace lloydscope::cuda::wgmma {

constexpr int threads = 384;
constexpr int tileRows = 128;
constexpr int sliceColumns = 64;
constexpr int gatherThreads = 64;
constexpr int consumerWarps = 8;

/// A place in a ring of buffers, and the parity of the pass through it.
template <int Size>
struct RingPlace {
    int index = 0;
    std::uint32_t parity = 0;

    __device__ void advance() {
        if (++index == Size) {
            index = 0;
            parity ^= 1;
        }
    }
};

template <int TileCentroids>
struct Shared {
    static constexpr int centroidSlots = 4;
    static constexpr int rowSlots = TileCentroids == 256 ? 5 : 8;
    /// Biases are read after their tile's slices are released, so their ring is the longer one.
    static constexpr int biasSlots = 8;

    std::uint16_t centroids[centroidSlots][TileCentroids * sliceColumns];
    std::uint16_t rows[rowSlots][tileRows * sliceColumns];
    float biases[biasSlots][TileCentroids];
    hopper::Barrier centroidsFull[centroidSlots];
    hopper::Barrier centroidsFree[centroidSlots];
    hopper::Barrier rowsLanded[rowSlots];
    hopper::Barrier rowsFull[rowSlots];
    hopper::Barrier rowsFree[rowSlots];

    __device__ void init() {
        for (int slot = 0; slot < centroidSlots; ++slot) {
            centroidsFull[slot].init(1);
            centroidsFree[slot].init(consumerWarps);
        }
        for (int slot = 0; slot < rowSlots; ++slot) {
            rowsLanded[slot].init(gatherThreads);
            rowsFull[slot].init(1);
            rowsFree[slot].init(consumerWarps);
        }
        hopper::publishToAsyncUnits();
    }
};

/// A tile of rows and the tiles of centroids that it meets.
struct Item {
    std::uint32_t firstPosition;
    int firstTile;
    int endTile;
};

/// A block's items, which every role walks in the same order.
template <int TileCentroids>
struct Schedule {
    RowSet rows;
    std::uint32_t size;
    std::uint32_t rowTiles;
    int centroidTiles;
    bool splitting;
    WorkSplit split;
    int slices;
    /// Whether an item's rows stay in shared memory for all its tiles, or come again for each.
    bool resident;

    __device__ Schedule(const HalfCentroids& half, RowSet set, bool splitCentroids)
        : rows(set),
          size(set.size()),
          rowTiles((size + tileRows - 1) / tileRows),
          centroidTiles((half.places() + TileCentroids - 1) / TileCentroids),
          splitting(splitCentroids),
          split(rowTiles, centroidTiles, splitCentroids ? 8 * gridDim.x : 0),
          slices(half.paddedColumns / sliceColumns),
          resident(slices <= Shared<TileCentroids>::rowSlots) {}

    __device__ std::uint32_t items() const { return splitting ? rowTiles * split.parts : rowTiles; }

    __device__ Item item(std::uint32_t index) const {
        if (!splitting)
            return {index * tileRows, 0, centroidTiles};
        const int firstTile = int(index / rowTiles) * split.tilesPerPart;
        return {index % rowTiles * tileRows, firstTile,
                min(firstTile + split.tilesPerPart, centroidTiles)};
    }

    /// How often an item's rows are brought in.
    __device__ int passes(const Item& item) const {
        return resident ? 1 : item.endTile - item.firstTile;
    }
};

/// One thread. The centroids lie in global memory just as wgmma wants them, so a slice is one copy.
/// The L2 cache keeps up: multicast to a cluster of blocks gains nothing.
template <int TileCentroids>
__device__ void fetchCentroids(Shared<TileCentroids>& shared,
                               const Schedule<TileCentroids>& schedule, const HalfCentroids& half) {
    constexpr int sliceBytes = sizeof(shared.centroids[0]);
    constexpr int biasBytes = sizeof(shared.biases[0]);
    RingPlace<Shared<TileCentroids>::centroidSlots> place;
    RingPlace<Shared<TileCentroids>::biasSlots> biasPlace;
    for (std::uint32_t index = blockIdx.x; index < schedule.items(); index += gridDim.x) {
        const Item item = schedule.item(index);
        for (int tile = item.firstTile; tile < item.endTile; ++tile, biasPlace.advance()) {
            const std::int64_t first = std::int64_t(tile) * TileCentroids;
            for (int slice = 0; slice < schedule.slices; ++slice, place.advance()) {
                hopper::Barrier& full = shared.centroidsFull[place.index];
                std::uint16_t* target = shared.centroids[place.index];
                const std::uint16_t* source =
                    half.values + (std::int64_t(slice) * half.paddedK + first) * sliceColumns;
                shared.centroidsFree[place.index].wait(place.parity ^ 1);
                full.arriveExpecting(slice == 0 ? sliceBytes + biasBytes : sliceBytes);
                hopper::copyBulk(target, source, sliceBytes, full);
                if (slice == 0)
                    hopper::copyBulk(shared.biases[biasPlace.index], half.biases + first, biasBytes,
                                     full);
            }
        }
    }
}

/// One thread. Tensor cores see gathered rows only after a fence, which also waits for the thread's
/// own stores and would cost a consumer its turn.
template <int TileCentroids>
__device__ void publishRows(Shared<TileCentroids>& shared,
                            const Schedule<TileCentroids>& schedule) {
    RingPlace<Shared<TileCentroids>::rowSlots> place;
    for (std::uint32_t index = blockIdx.x; index < schedule.items(); index += gridDim.x) {
        const int slices = schedule.passes(schedule.item(index)) * schedule.slices;
        for (int slice = 0; slice < slices; ++slice, place.advance()) {
            shared.rowsLanded[place.index].wait(place.parity);
            hopper::publishToAsyncUnits();
            shared.rowsFull[place.index].arrive();
        }
    }
}

/// Two warps. Eight lanes copy a row's slice, swizzling as they go; the rows may be any list.
template <int TileCentroids>
__device__ void gatherRows(Shared<TileCentroids>& shared, const Schedule<TileCentroids>& schedule,
                           const HalfRows& half) {
    constexpr int rowsAtOnce = gatherThreads / 8;
    constexpr int rowsPerThread = tileRows / rowsAtOnce;
    const int octet = int(threadIdx.x % 8);
    const int firstRow = int(threadIdx.x / 8);
    const std::uint32_t offset = firstRow * 128 + (octet ^ firstRow) * 16;
    RingPlace<Shared<TileCentroids>::rowSlots> place;
    for (std::uint32_t index = blockIdx.x; index < schedule.items(); index += gridDim.x) {
        const Item item = schedule.item(index);
        std::uint32_t rows[rowsPerThread];
#pragma unroll
        for (int own = 0; own < rowsPerThread; ++own)
            rows[own] =
                schedule
                    .rows[min(item.firstPosition + firstRow + own * rowsAtOnce, schedule.size - 1)];

        for (int pass = schedule.passes(item); pass > 0; --pass) {
            for (int slice = 0; slice < schedule.slices; ++slice, place.advance()) {
                const int column = slice * sliceColumns + 8 * octet;
                const bool real = column < half.stride;
                const std::uint16_t* source = half.values + (real ? column : 0);
                const std::uint32_t target =
                    hopper::sharedAddress(shared.rows[place.index]) + offset;
                shared.rowsFree[place.index].wait(place.parity ^ 1);
#pragma unroll
                for (int own = 0; own < rowsPerThread; ++own) {
                    hopper::copy16(target + own * rowsAtOnce * 128,
                                   source + std::uint64_t(rows[own]) * std::uint32_t(half.stride),
                                   real);
                }
                shared.rowsLanded[place.index].arriveAfterCopies();
            }
        }
    }
    hopper::waitForCopies();
}

} // namespace lloydscope::cuda::wgmma
