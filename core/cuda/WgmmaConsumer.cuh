#pragma once

#include "core/cuda/WgmmaPipeline.cuh"

namespace lloydscope::cuda::wgmma {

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
