#include "core/kmeans/HostEngine.h"

#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/kmeans/ExactDistance.h"

#include <algorithm>
#include <numeric>

namespace lloydscope {

HostEngine::HostEngine(const Matrix& matrix) : m_matrix(matrix) {
    if (matrix.location != Location::Host)
        throw Error("The matrix is in GPU memory, which only the cuda engine can read.");
}

std::vector<float> HostEngine::copyRows(std::span<const std::int64_t> rows) {
    std::vector<float> values;
    values.reserve(rows.size() * columns());
    for (const std::int64_t row : rows)
        values.insert(values.end(), m_matrix.row(row), m_matrix.row(row + 1));
    return values;
}

void HostEngine::beginProposals(const ProposalPlan& plan, Monitor& monitor) {
    requireMemory(double(rows()) * sizeof(std::uint64_t), "Seeding");
    m_proposalTotals.resize(rows());
    forEachRange(rows(), 1 + 65536 / columns(), [&](std::int64_t first, std::int64_t end) {
        monitor.throwIfCancelled();
        for (std::int64_t row = first; row < end; ++row) {
            const double distance =
                exactDistance(m_matrix.row(row), plan.firstSeed.data(), columns());
            m_proposalTotals[row] = seedWeight(distance, plan.scale) + plan.evenWeight;
        }
    });
    std::partial_sum(m_proposalTotals.begin(), m_proposalTotals.end(), m_proposalTotals.begin());
}

std::vector<Proposal> HostEngine::propose(std::span<const std::uint64_t> offsets,
                                          std::span<const float> seeds, Monitor& monitor) {
    std::vector<std::int64_t> drawn;
    drawn.reserve(offsets.size());
    for (const std::uint64_t offset : offsets)
        drawn.push_back(std::ranges::upper_bound(m_proposalTotals, offset) -
                        m_proposalTotals.begin());
    std::vector<std::int64_t> distinct = drawn;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());

    // A row's nearest seed is its label in a first iteration over just these rows.
    const std::vector<float> values = copyRows(distinct);
    const Matrix chosen{values.data(), std::ssize(distinct), columns()};
    const Matrix seedRows{seeds.data(), std::ssize(seeds) / columns(), columns()};
    const std::unique_ptr<Engine> sibling = makeSibling(chosen);
    Monitor quiet(&monitor);
    const Survey survey = sibling->survey(quiet);
    sibling->beginRun({int(seedRows.rows), SumLayout(survey), survey.squares}, quiet);
    sibling->assign(seeds, quiet);
    sibling->commit();
    const std::vector<std::int32_t> labels = sibling->labels();
    std::vector<double> distances(chosen.rows);
    forEachRange(chosen.rows, 1 + 65536 / columns(), [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t row = first; row < end; ++row)
            distances[row] = exactDistance(chosen.row(row), seedRows.row(labels[row]), columns());
    });

    std::vector<Proposal> proposals;
    proposals.reserve(drawn.size());
    for (const std::int64_t row : drawn) {
        proposals.push_back(
            {row, m_proposalTotals[row] - (row > 0 ? m_proposalTotals[row - 1] : 0),
             distances[std::ranges::lower_bound(distinct, row) - distinct.begin()]});
    }
    return proposals;
}

} // namespace lloydscope
