#include "core/cpu/SeedDistances.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/kmeans/Engine.h"
#include "core/kmeans/ExactDistance.h"

#include <numeric>
#include <utility>

namespace lloydscope::cpu {

static_assert(Engine::maxCandidates <= 16, "Each candidate has a bit of a uint16.");

SeedDistances::SeedDistances(RowBlocks& blocks, const Kernels& kernels, Screens& screens,
                             std::span<const float> firstSeed, Monitor& monitor)
    : m_blocks(blocks),
      m_kernels(kernels),
      m_screens(screens),
      m_blockWeights(blocks.count()),
      m_blockWins(blocks.count()) {
    const Matrix& matrix = blocks.matrix();
    const std::int64_t panelWords = std::int64_t(2) * mostLanes * matrix.columns;
    const std::int64_t listWords = std::int64_t(Engine::maxCandidates) * blocks.stride();
    requireMemory(14 * double(matrix.rows) +
                      4 * double(panelWords + listWords) * blocks.busyThreads(),
                  "Seeding " + formatCount(matrix.rows, "row"));
    m_distances = Buffer<double>(matrix.rows);
    m_reaches = Buffer<float>(matrix.rows);
    m_wins = Buffer<std::uint16_t>(matrix.rows);
    for (int thread = 0; thread < blocks.busyThreads(); ++thread) {
        m_desks.push_back({Buffer<std::int32_t>(panelWords), Buffer<std::int32_t>(listWords),
                           Buffer<double>(blocks.stride())});
    }
    m_screens.resizePoints(Engine::maxCandidates);

    m_blocks.forEach(4, &monitor, [&](const Block& block, const Worker& worker) {
        const std::span rows(m_desks[worker.index()].lists.data(), block.rows);
        std::iota(rows.begin(), rows.end(), 0);
        const double* distances = measure(block, rows, firstSeed.data(), worker);
        for (const int row : rows)
            setDistance(block.first + row, distances[row]);
        std::fill_n(&m_wins[block.first], block.rows, 0);
    });
}

std::uint64_t SeedDistances::share(std::int64_t row, double distance) const {
    return seedWeight(weighted(distance, m_blocks.matrix().weights, row), m_scale);
}

const double* SeedDistances::measure(const Block& block, RowList rows, const float* point,
                                     const Worker& worker) const {
    worker.throwIfCancelled();
    double* distances = m_desks[worker.index()].distances.data();
    m_kernels.exactDistances(m_blocks.rowsOf(block), rows, point, nullptr, distances);
    return distances;
}

void SeedDistances::setDistance(std::int64_t row, double distance) {
    m_distances[row] = distance;
    // Nothing is nearer than 0, whatever a screen says.
    m_reaches[row] = distance > 0 ? m_screens.direct.upperBound(distance)
                                  : -std::numeric_limits<float>::infinity();
}

double SeedDistances::largest() const {
    std::vector<double> largest(m_blocks.count());
    m_blocks.forEach(1, nullptr, [&](const Block& block, const Worker&) {
        double most = 0;
        for (std::int64_t row = block.first; row < block.first + block.rows; ++row)
            most = std::max(most, weighted(m_distances[row], m_blocks.matrix().weights, row));
        largest[block.index] = most;
    });
    return std::ranges::max(largest);
}

std::uint64_t SeedDistances::weighRows(double scale) {
    m_scale = scale;
    m_blocks.forEach(1, nullptr, [&](const Block& block, const Worker&) {
        std::uint64_t total = 0;
        for (std::int64_t row = block.first; row < block.first + block.rows; ++row)
            total += share(row, m_distances[row]);
        m_blockWeights[block.index] = total;
    });
    return std::reduce(m_blockWeights.begin(), m_blockWeights.end());
}

std::vector<std::int64_t> SeedDistances::drawRows(std::span<const std::uint64_t> offsets) const {
    std::vector<std::int64_t> rows;
    for (std::uint64_t offset : offsets) {
        std::int64_t block = 0;
        for (; m_blockWeights[block] <= offset; ++block)
            offset -= m_blockWeights[block];
        std::int64_t row = m_blocks.block(block).first;
        for (; share(row, m_distances[row]) <= offset; ++row)
            offset -= share(row, m_distances[row]);
        rows.push_back(row);
    }
    return rows;
}

std::vector<std::uint64_t> SeedDistances::tryCandidates(std::span<const float> candidates,
                                                        Monitor& monitor) {
    m_candidates.assign(candidates.begin(), candidates.end());
    const int columns = m_blocks.matrix().columns;
    const Matrix points{m_candidates.data(), std::ssize(candidates) / columns, columns};
    const int count = int(points.rows);
    for (int index = 0; index < count; ++index)
        m_screens.setPoint(index, points.row(index));
    const ScreenView screen =
        m_screens.integer ? m_screens.integer->view() : m_screens.direct.view();

    std::vector<std::uint64_t> gains(count);
    m_blocks.forEach(count, &monitor, [&](const Block& block, const Worker& worker) {
        const Desk& desk = m_desks[worker.index()];
        int sizes[Engine::maxCandidates];
        const RowLists near{desk.lists.data(), sizes, m_blocks.stride()};
        m_kernels.listWithinReach(screen.from(block.first), block.rows, count,
                                  &m_reaches[block.first], desk.panels.data(), near);

        std::uint16_t* wins = &m_wins[block.first];
        if (std::exchange(m_blockWins[block.index], 0) != 0)
            std::fill_n(wins, block.rows, 0);
        for (int index = 0; index < count; ++index) {
            const double* distance = measure(block, near[index], points.row(index), worker);
            std::uint64_t gain = 0;
            std::uint16_t won = 0;
            for (const int row : near[index]) {
                const double before = m_distances[block.first + row];
                if (const double after = *distance++; after < before) {
                    gain += share(block.first + row, before) - share(block.first + row, after);
                    won = 1U << index;
                    wins[row] |= won;
                }
            }
            m_blockWins[block.index] |= won;
            if (gain != 0)
                std::atomic_ref(gains[index]).fetch_add(gain, std::memory_order_relaxed);
        }
    });
    return gains;
}

void SeedDistances::acceptCandidate(int index, Monitor& monitor) {
    const float* seed = &m_candidates[std::size_t(index) * m_blocks.matrix().columns];
    m_blocks.forEach(1, &monitor, [&](const Block& block, const Worker& worker) {
        if ((m_blockWins[block.index] >> index & 1) == 0)
            return;
        std::int32_t* list = m_desks[worker.index()].lists.data();
        const std::uint16_t* wins = &m_wins[block.first];
        std::size_t size = 0;
        for (int row = 0; row < block.rows; ++row) {
            list[size] = row;
            size += wins[row] >> index & 1;
        }
        const RowList rows(list, size);
        const double* distance = measure(block, rows, seed, worker);
        for (const int row : rows) {
            const std::int64_t at = block.first + row;
            m_blockWeights[block.index] -= share(at, m_distances[at]) - share(at, *distance);
            setDistance(at, *distance++);
        }
    });
}

} // namespace lloydscope::cpu
