#include "core/cpu/seeding/CpuSeeding.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"

#include <numeric>
#include <utility>

namespace lloydscope::cpu {

static_assert(SeedDistances::maxCandidates <= 16, "Each candidate has a bit of a uint16.");

CpuSeeding::CpuSeeding(Engine& engine, RowBlocks& blocks, const Kernels& kernels, Screens& screens,
                       const Matrix& firstSeed, Monitor& monitor)
    : HostSeedDistances(engine, blocks.blockRows()),
      m_blocks(blocks),
      m_kernels(kernels),
      m_screens(screens),
      m_blockWins(blocks.count()) {
    const Matrix& matrix = blocks.matrix();
    const std::int64_t panelWords = std::int64_t(2) * mostLanes * matrix.columns;
    const std::int64_t listWords = std::int64_t(maxCandidates) * blocks.stride();
    requireMemory(14 * double(matrix.rows) +
                      4 * double(panelWords + listWords) * blocks.busyThreads(),
                  "Seeding " + formatCount(matrix.rows, "row"));
    m_reaches = Buffer<float>(matrix.rows);
    m_wins = Buffer<std::uint16_t>(matrix.rows);
    for (int thread = 0; thread < blocks.busyThreads(); ++thread) {
        m_scratch.push_back({Buffer<std::int32_t>(panelWords), Buffer<std::int32_t>(listWords),
                             Buffer<double>(blocks.stride())});
    }
    m_screens.resizePoints(maxCandidates);

    m_blocks.forEach(4, &monitor, [&](const Block& block, const Worker& worker) {
        const std::span rows(m_scratch[worker.index()].lists.data(), block.rows);
        std::iota(rows.begin(), rows.end(), 0);
        const double* distances = measure(blocks.rowsOf(block, worker), rows, firstSeed, worker);
        for (const int row : rows)
            setDistance(block.first + row, distances[row]);
        std::fill_n(&m_wins[block.first], block.rows, 0);
    });
}

const double* CpuSeeding::measure(const BlockRows& block, RowList rows, const Matrix& point,
                                  const Worker& worker) {
    worker.throwIfCancelled();
    double* distances = m_scratch[worker.index()].distances.data();
    m_kernels.exactDistances(block.onlyExact(rows), rows, point, nullptr, distances);
    return distances;
}

void CpuSeeding::setDistance(std::int64_t row, double distance) {
    m_distances[row] = distance;
    // Nothing is nearer than 0, whatever a screen says.
    m_reaches[row] = distance > 0 ? m_screens.direct.upperBound(distance)
                                  : -std::numeric_limits<float>::infinity();
}

std::vector<std::uint64_t> CpuSeeding::tryCandidates(const Matrix& candidates, Monitor& monitor) {
    m_candidates = HostMatrix(candidates);
    const int count = int(candidates.rows);
    for (int index = 0; index < count; ++index)
        m_screens.setPoint(index, candidates.slice(index, 1));
    const ScreenView integer = m_screens.integer ? m_screens.integer->view() : ScreenView();

    std::vector<std::uint64_t> gains(count);
    m_blocks.forEach(count, &monitor, [&](const Block& block, const Worker& worker) {
        Scratch& scratch = m_scratch[worker.index()];
        int sizes[maxCandidates];
        const RowLists near{scratch.lists.data(), sizes, m_blocks.stride()};
        const BlockRows rows = m_blocks.rowsOf(block, worker);
        const ScreenView screen =
            m_screens.integer ? integer.from(block.first) : m_screens.direct.view(rows.all());
        m_kernels.listWithinReach(screen, block.rows, count, &m_reaches[block.first],
                                  scratch.panels.data(), near);

        std::uint16_t* wins = &m_wins[block.first];
        if (std::exchange(m_blockWins[block.index], 0) != 0)
            std::fill_n(wins, block.rows, 0);
        for (int index = 0; index < count; ++index) {
            const double* distance = measure(rows, near[index], candidates.slice(index, 1), worker);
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

void CpuSeeding::acceptCandidate(int index, Monitor& monitor) {
    const Matrix seed = m_candidates.view().slice(index, 1);
    m_blocks.forEach(1, &monitor, [&](const Block& block, const Worker& worker) {
        if ((m_blockWins[block.index] >> index & 1) == 0)
            return;
        std::int32_t* list = m_scratch[worker.index()].lists.data();
        const std::uint16_t* wins = &m_wins[block.first];
        std::size_t size = 0;
        for (int row = 0; row < block.rows; ++row) {
            list[size] = row;
            size += wins[row] >> index & 1;
        }
        const RowList rows(list, size);
        const double* distance = measure(m_blocks.rowsOf(block, worker), rows, seed, worker);
        for (const int row : rows) {
            const std::int64_t at = block.first + row;
            m_totals[block.index] -= share(at, m_distances[at]) - share(at, *distance);
            setDistance(at, *distance++);
        }
    });
}

} // namespace lloydscope::cpu
