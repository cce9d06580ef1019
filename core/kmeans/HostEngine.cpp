#include "core/kmeans/HostEngine.h"

#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/kmeans/ExactDistance.h"
#include "core/kmeans/Proposals.h"

#include <algorithm>
#include <numeric>

namespace lloydscope {

HostEngine::HostEngine(const Matrix& matrix) : m_matrix(matrix) {
    if (matrix.location != Location::Host)
        throw Error("The matrix is in GPU memory, which only the cuda engine can read.");
}

std::vector<float> HostEngine::copyRows(std::span<const std::int64_t> rows) {
    return m_matrix.copyRows(rows);
}

void HostEngine::beginProposals(const ProposalPlan& plan, Monitor& monitor) {
    requireMemory(double(rows()) * sizeof(std::uint64_t), "Seeding");
    m_proposalTotals.resize(rows());
    forEachRange(rows(), 1 + 65536 / columns(), [&](std::int64_t first, std::int64_t end) {
        monitor.throwIfCancelled();
        for (std::int64_t row = first; row < end; ++row) {
            const double distance =
                exactDistance(m_matrix.row(row), plan.firstSeed.data(), columns());
            m_proposalTotals[row] =
                seedWeight(weighted(distance, m_matrix.weights, row), plan.scale) + plan.evenWeight;
        }
    });
    std::partial_sum(m_proposalTotals.begin(), m_proposalTotals.end(), m_proposalTotals.begin());
}

std::vector<Proposal> HostEngine::propose(std::span<const std::uint64_t> offsets,
                                          std::span<const float> seeds, Monitor& monitor) {
    std::vector<Proposal> proposals = locateProposals(m_proposalTotals, offsets);
    measureProposals(*this, proposals, seeds, monitor);
    return proposals;
}

} // namespace lloydscope
