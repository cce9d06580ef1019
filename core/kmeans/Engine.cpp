#include "core/kmeans/Engine.h"

#include "core/kmeans/MiniBatches.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace lloydscope {
namespace {

std::vector<std::int64_t> sampleOf(const Engine& engine, std::int64_t most) {
    const std::span weights = engine.weights();
    std::vector<std::int64_t> rows =
        sampleRows(engine.rows() - std::ranges::count(weights, 0.0F), most);
    auto next = rows.begin();
    for (std::int64_t row = 0, counted = 0; row < std::ssize(weights) && next != rows.end();
         ++row) {
        if (weights[row] > 0 && counted++ == *next)
            *next++ = row;
    }
    return rows;
}

} // namespace

Trial SeedDistances::drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor) {
    Trial trial{drawRows(offsets), {}};
    trial.gains = tryCandidates(trial.candidates, monitor);
    return trial;
}

HostMatrix Engine::copyWeightedRows(std::span<const std::int64_t> rows) {
    const std::span all = weights();
    std::vector<float> chosen(all.empty() ? 0 : rows.size());
    for (std::size_t index = 0; index < chosen.size(); ++index)
        chosen[index] = all[rows[index]];
    HostMatrix copy = copyRows(rows);
    copy.setWeights(std::move(chosen));
    return copy;
}

std::unique_ptr<MiniBatches> Engine::beginBatches(const BatchPlan& plan, Engine& source,
                                                  Monitor& monitor) {
    return makeHostBatches(source, plan, rankPlainly, monitor);
}

HostSeedDistances::HostSeedDistances(Engine& engine, std::int64_t pieceRows)
    : m_engine(engine),
      m_pieceRows(pieceRows),
      m_totals((engine.rows() - 1) / pieceRows + 1),
      m_weights(weightsOrNull(engine.weights())) {
    requireMemory(double(engine.rows()) * sizeof(double), "Seeding");
    m_distances.resize(engine.rows());
}

RowRange HostSeedDistances::rowsOf(std::int64_t piece) const {
    return {piece * m_pieceRows, std::min(m_engine.rows(), (piece + 1) * m_pieceRows)};
}

void HostSeedDistances::forEachPiece(const std::function<void(std::int64_t, RowRange)>& work) {
    m_engine.workers().forEach(
        {std::ssize(m_totals), 4 * double(m_engine.rows())},
        [&](std::int64_t piece, const Worker&) { work(piece, rowsOf(piece)); });
}

double HostSeedDistances::largest(Weights weights) {
    std::vector<double> ofPieces(m_totals.size());
    forEachPiece([&](std::int64_t piece, RowRange rows) {
        double most = 0;
        for (std::int64_t row = rows.first; row < rows.end; ++row)
            most = std::max(most, weighted(m_distances[row], m_weights, row, weights));
        ofPieces[piece] = most;
    });
    return std::ranges::max(ofPieces);
}

std::uint64_t HostSeedDistances::weighRows(double scale) {
    m_scale = scale;
    forEachPiece([&](std::int64_t piece, RowRange rows) {
        std::uint64_t total = 0;
        for (std::int64_t row = rows.first; row < rows.end; ++row)
            total += share(row, m_distances[row]);
        m_totals[piece] = total;
    });
    return std::reduce(m_totals.begin(), m_totals.end());
}

std::pair<std::int64_t, std::uint64_t> HostSeedDistances::pieceAt(std::uint64_t offset) const {
    std::int64_t piece = 0;
    for (; m_totals[piece] <= offset; ++piece)
        offset -= m_totals[piece];
    return {piece, offset};
}

std::int64_t HostSeedDistances::rowAt(std::int64_t piece, std::uint64_t offset) const {
    auto [row, end] = rowsOf(piece);
    // The end matters only if rows come from a file that has changed meanwhile.
    for (; row + 1 < end && share(row, m_distances[row]) <= offset; ++row)
        offset -= share(row, m_distances[row]);
    return row;
}

HostMatrix HostSeedDistances::drawRows(std::span<const std::uint64_t> offsets) {
    std::vector<std::int64_t> rows;
    for (const std::uint64_t offset : offsets) {
        const auto [piece, rest] = pieceAt(offset);
        rows.push_back(rowAt(piece, rest));
    }
    return m_engine.copyRows(rows);
}

Proposer HostSeedDistances::beginProposals(const ProposalPlan& plan, Monitor& /*monitor*/) {
    // Each distance makes way for the bits of the running total up to its row.
    std::uint64_t total = 0;
    for (std::int64_t row = 0; row < m_engine.rows(); ++row) {
        total += share(row, m_distances[row]) + plan.evenWeight;
        m_distances[row] = std::bit_cast<double>(total);
    }
    return [this](std::span<const std::uint64_t> offsets, const Matrix& seeds, Monitor& monitor) {
        const auto totalIn = [](double bits) { return std::bit_cast<std::uint64_t>(bits); };
        std::vector<Proposal> proposals;
        proposals.reserve(offsets.size());
        for (const std::uint64_t offset : offsets) {
            const auto found = std::ranges::upper_bound(m_distances, offset, {}, totalIn);
            const std::int64_t row = found - m_distances.begin();
            proposals.push_back({row, totalIn(*found) - (row > 0 ? totalIn(found[-1]) : 0), 0});
        }
        measureProposals(m_engine, proposals, seeds, monitor);
        return proposals;
    };
}

void measureProposals(Engine& engine, std::span<Proposal> proposals, const Matrix& seeds,
                      Monitor& monitor) {
    std::vector<std::int64_t> distinct(proposals.size());
    std::ranges::transform(proposals, distinct.begin(), &Proposal::row);
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());

    const HostMatrix chosen = engine.copyRows(distinct);
    Monitor quiet(&monitor);
    const std::vector<std::int32_t> nearest = engine.makeSibling(chosen)->findNearest(seeds, quiet);
    std::vector<double> distances(chosen.rows());
    engine.workers().forEachRange(
        chosen.rows(), 1 + 65536 / seeds.columns, [&](std::int64_t first, std::int64_t end) {
            for (std::int64_t row = first; row < end; ++row)
                distances[row] = exactDistance(chosen, row, seeds, nearest[row]);
        });
    for (Proposal& proposal : proposals)
        proposal.distance =
            distances[std::ranges::lower_bound(distinct, proposal.row) - distinct.begin()];
}

RowSample::RowSample(Engine& engine, std::int64_t most)
    : rows(sampleOf(engine, most)), values(engine.copyWeightedRows(rows)) {}

std::vector<std::int32_t> RowSample::ownLabels(std::span<const std::int32_t> labels) const {
    std::vector<std::int32_t> own(rows.size());
    std::ranges::transform(rows, own.begin(), [&](std::int64_t row) { return labels[row]; });
    return own;
}

} // namespace lloydscope
