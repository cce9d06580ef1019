#include "core/kmeans/Proposals.h"

#include "core/kmeans/ExactDistance.h"

#include <algorithm>

namespace lloydscope {

std::vector<Proposal> locateProposals(std::span<const std::uint64_t> totals,
                                      std::span<const std::uint64_t> offsets) {
    std::vector<Proposal> proposals;
    proposals.reserve(offsets.size());
    for (const std::uint64_t offset : offsets) {
        const std::int64_t row = std::ranges::upper_bound(totals, offset) - totals.begin();
        proposals.push_back({row, totals[row] - (row > 0 ? totals[row - 1] : 0), 0});
    }
    return proposals;
}

void measureProposals(Engine& engine, std::span<Proposal> proposals, std::span<const float> seeds,
                      Monitor& monitor) {
    std::vector<std::int64_t> distinct(proposals.size());
    std::ranges::transform(proposals, distinct.begin(), &Proposal::row);
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());

    // A row's nearest seed is its label in a first iteration over just these rows.
    const int columns = engine.columns();
    const std::vector<float> values = engine.copyRows(distinct);
    const Matrix chosen{values.data(), std::ssize(distinct), columns};
    const Matrix seedRows{seeds.data(), std::ssize(seeds) / columns, columns};
    const std::unique_ptr<Engine> sibling = engine.makeSibling(chosen);
    Monitor quiet(&monitor);
    const Survey survey = sibling->survey(quiet);
    sibling->beginRun({int(seedRows.rows), SumLayout(survey), survey.squares}, quiet);
    sibling->assign(seeds, quiet);
    sibling->commit();
    const std::vector<std::int32_t> labels = sibling->labels();
    std::vector<double> distances(chosen.rows);
    engine.forEachRange(
        chosen.rows, 1 + 65536 / columns, [&](std::int64_t first, std::int64_t end) {
            for (std::int64_t row = first; row < end; ++row)
                distances[row] = exactDistance(chosen.row(row), seedRows.row(labels[row]), columns);
        });
    for (Proposal& proposal : proposals)
        proposal.distance =
            distances[std::ranges::lower_bound(distinct, proposal.row) - distinct.begin()];
}

} // namespace lloydscope
