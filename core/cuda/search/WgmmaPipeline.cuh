#pragma once

#include "core/cuda/search/Hopper.cuh"
#include "core/cuda/search/ScreenJudge.cuh"

// The pipeline that feeds the wgmma screen. A block has three warpgroups. In the first, two warps
// gather 128 rows, one thread publishes them and one fetches centroids; each of the others
// multiplies 64 of the rows. Operands travel in slices of 64 columns through two rings in shared
// memory.

namespace lloydscope::cuda::wgmma {

constexpr int threads = 384;
constexpr int tileRows = windowRows;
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
    const Window* windows; ///< Optional: one for each tile of rows.
    bool splitting;
    WorkSplit split;
    int slices;
    /// Whether an item's rows stay in shared memory for all its tiles, or come again for each.
    bool resident;

    __device__ Schedule(const HalfCentroids& half, RowSet set, const Window* ofTiles,
                        bool splitCentroids)
        : rows(set),
          size(set.size()),
          rowTiles((size + tileRows - 1) / tileRows),
          centroidTiles((half.places() + TileCentroids - 1) / TileCentroids),
          windows(ofTiles),
          splitting(splitCentroids && ofTiles == nullptr),
          split(rowTiles, centroidTiles, splitCentroids ? 8 * gridDim.x : 0),
          slices(half.paddedColumns / sliceColumns),
          resident(slices <= Shared<TileCentroids>::rowSlots) {}

    __device__ std::uint32_t items() const { return splitting ? rowTiles * split.parts : rowTiles; }

    __device__ Item item(std::uint32_t index) const {
        if (windows != nullptr) {
            const Window window = windows[index];
            return {index * tileRows, window.first / TileCentroids,
                    (window.end + TileCentroids - 1) / TileCentroids};
        }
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

/// A consumer warpgroup's side of the pipeline.
///
/// The two warpgroups take turns of two slices on the tensor cores, so that one reads its scores
/// while the other multiplies. Left alone they would fall into step and leave the tensor cores idle
/// together.
template <int TileCentroids>
class Consumer {
public:
    static constexpr int groupWidth = 16;

    __device__ Consumer(Shared<TileCentroids>& shared, const Schedule<TileCentroids>& schedule,
                        int columns)
        : m_shared(shared), m_schedule(schedule), m_steps((columns + 15) / 16) {
        // Through a shuffle, the compiler knows that it is the same in all lanes.
        m_group = __shfl_sync(allLanes, int(threadIdx.x / 128) - 1, 0);
        if (m_group == 1)
            hopper::signal(1);
    }

    /// Takes the last signal, so that no barrier is left half full.
    __device__ void finish() const {
        if (m_group == 0)
            hopper::awaitSignal(1);
    }

    /// The first of this lane's two rows; the other lies 8 further on.
    __device__ std::uint32_t position(const Item& item) const {
        return item.firstPosition + (warpInBlock() - 4) * 16 + lane() / 4;
    }

    /// Shows all of an item's scores to the readers of this lane's two rows. Before that,
    /// `prepare` runs while the first product is under way, where it costs no time.
    template <typename Reader, typename Prepare>
    __device__ void scan(const Item& item, Reader (&readers)[2], Prepare prepare) {
        const auto firstRowPlace = m_rowPlace;
        for (int tile = item.firstTile; tile < item.endTile; ++tile, m_biasPlace.advance()) {
            if (m_schedule.resident)
                m_rowPlace = firstRowPlace;
            const bool fresh = !m_schedule.resident || tile == item.firstTile;
            const bool lastUse = !m_schedule.resident || tile + 1 == item.endTile;
            for (int step = 0; step < m_steps; step += 8) {
                startTurn(step, fresh);
                if (step == 0 && tile == item.firstTile)
                    prepare();
                endTurn(step, lastUse);
            }
            read(tile * TileCentroids, readers);
        }
    }

private:
    __device__ void startTurn(int step, bool fresh) {
        const bool two = step + 4 < m_steps;
        auto rows = m_rowPlace;
        auto centroids = m_centroidPlace;
        awaitSlice(rows, centroids, fresh);
        const int firstRows = rows.index;
        const int firstCentroids = centroids.index;
        if (two) {
            rows.advance();
            centroids.advance();
            awaitSlice(rows, centroids, fresh);
        }

        hopper::awaitSignal(1 + m_group);
        const int steps = m_steps - step;
        if (steps >= 8)
            multiply<8>(step, firstRows, firstCentroids, rows.index, centroids.index);
        else if (steps == 7)
            multiply<7>(step, firstRows, firstCentroids, rows.index, centroids.index);
        else if (steps >= 5)
            multiply<6>(step, firstRows, firstCentroids, rows.index, centroids.index);
        else if (steps >= 3)
            multiply<4>(step, firstRows, firstCentroids, rows.index, centroids.index);
        else
            multiply<2>(step, firstRows, firstCentroids, rows.index, centroids.index);
        hopper::signal(2 - m_group);
    }

    __device__ void endTurn(int step, bool lastUse) {
        hopper::awaitProducts(m_sums);
        __syncwarp();
        release(lastUse);
        if (step + 4 < m_steps)
            release(lastUse);
    }

    template <typename RowPlace, typename CentroidPlace>
    __device__ void awaitSlice(RowPlace rows, CentroidPlace centroids, bool fresh) {
        if (fresh)
            m_shared.rowsFull[rows.index].wait(rows.parity);
        m_shared.centroidsFull[centroids.index].wait(centroids.parity);
    }

    /// Steps of 16 columns, four to a slice. Columns past the last are zero on both sides.
    template <int Steps>
    __device__ void multiply(int firstStep, int rows0, int centroids0, int rows1, int centroids1) {
        const int half = m_group * 64 * sliceColumns;
        const std::uint64_t a[2] = {hopper::describeOperand(m_shared.rows[rows0] + half),
                                    hopper::describeOperand(m_shared.rows[rows1] + half)};
        const std::uint64_t b[2] = {hopper::describeOperand(m_shared.centroids[centroids0]),
                                    hopper::describeOperand(m_shared.centroids[centroids1])};
        hopper::beginProducts();
#pragma unroll
        for (int step = 0; step < Steps; ++step) {
            const std::uint64_t along = 2ULL * (step % 4);
            hopper::multiply(m_sums, a[step / 4] + along, b[step / 4] + along,
                             step > 0 || firstStep > 0);
        }
        hopper::commitProducts();
    }

    __device__ void release(bool lastUse) {
        if (lane() == 0) {
            m_shared.centroidsFree[m_centroidPlace.index].arrive();
            if (lastUse)
                m_shared.rowsFree[m_rowPlace.index].arrive();
        }
        m_centroidPlace.advance();
        m_rowPlace.advance();
    }

    template <typename Reader>
    __device__ void read(int first, Reader (&readers)[2]) const {
        const auto* biases =
            reinterpret_cast<const float2*>(m_shared.biases[m_biasPlace.index]) + lane() % 4;
#pragma unroll
        for (int group = 0; group < TileCentroids / 4; group += groupWidth) {
            float scores[2][groupWidth];
#pragma unroll
            for (int place = 0; place < groupWidth; place += 2) {
                const int at = 2 * (group + place);
                const float2 bias = biases[at];
                scores[0][place] = m_sums[at] + bias.x;
                scores[0][place + 1] = m_sums[at + 1] + bias.y;
                scores[1][place] = m_sums[at + 2] + bias.x;
                scores[1][place + 1] = m_sums[at + 3] + bias.y;
            }
            const int own = first + fragmentOffset(group) + 2 * (lane() % 4);
            readers[0].add(scores[0], own);
            readers[1].add(scores[1], own);
        }
    }

    Shared<TileCentroids>& m_shared;
    const Schedule<TileCentroids>& m_schedule;
    int m_steps;
    int m_group;
    RingPlace<Shared<TileCentroids>::centroidSlots> m_centroidPlace;
    RingPlace<Shared<TileCentroids>::rowSlots> m_rowPlace;
    RingPlace<Shared<TileCentroids>::biasSlots> m_biasPlace;
    float m_sums[TileCentroids / 2] = {};
};

} // namespace lloydscope::cuda::wgmma
