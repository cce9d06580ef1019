#include "core/kmeans/FedSeeding.h"

#include "core/data/Memory.h"
#include "core/kmeans/ExactDistance.h"
#include "core/kmeans/SquaredDistance.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// The lesser of `before` and the exactDistance. The quick sum differs from that by far less than
/// the slack, which spares most rows the slow one.
double nearer(double before, const float* row, const float* point, int columns) {
    if (squaredDistance(row, point, columns) * (1 - 0x1p-20) >= before)
        return before;
    return std::min(before, exactDistance(row, point, columns));
}

} // namespace

FedSeeding::FedSeeding(RowFeed& feed, RowRange range, Engine& helper,
                       std::span<const float> firstSeed, Monitor& monitor)
    : m_feed(feed),
      m_range(range),
      m_helper(helper),
      m_monitor(monitor),
      m_weights(feed.weights().empty() ? nullptr : &feed.weights()[range.first]),
      m_pieceRows(std::min<std::int64_t>(512, feed.blockRows())),
      m_latestSeed(firstSeed.begin(), firstSeed.end()),
      m_totals((range.size() + m_pieceRows - 1) / m_pieceRows),
      m_gains(m_totals.size()) {
    requireMemory(double(range.size()) * sizeof(double), "Seeding");
    m_distances.assign(range.size(), HUGE_VAL);
}

void FedSeeding::pass(Monitor& monitor, const PieceWork& work) {
    const auto inPieces = [&](std::int64_t start, const Matrix& block) {
        m_helper.forEachRange(block.rows, m_pieceRows, [&](std::int64_t first, std::int64_t end) {
            monitor.throwIfCancelled();
            const Matrix piece = block.slice(first, end - first);
            catchUp(start - m_range.first + first, piece);
            if (work)
                work(start - m_range.first + first, piece);
        });
    };
    m_feed.forEachBlock(m_range, m_feed.blockRows() / m_pieceRows * m_pieceRows, monitor, inPieces);
    m_latestSeed.clear();
}

void FedSeeding::catchUp(std::int64_t first, const Matrix& rows) {
    for (std::int64_t row = 0; !m_latestSeed.empty() && row < rows.rows; ++row) {
        double& distance = m_distances[first + row];
        distance = nearer(distance, rows.row(row), m_latestSeed.data(), rows.columns);
    }
}

std::uint64_t FedSeeding::share(std::int64_t row, double distance) const {
    return seedWeight(weighted(distance, m_weights, row), m_scale);
}

double FedSeeding::largestSeedDistance() {
    if (!m_latestSeed.empty())
        pass(m_monitor, {});
    double largest = 0;
    for (std::int64_t row = 0; row < m_range.size(); ++row)
        largest = std::max(largest, weighted(m_distances[row], m_weights, row));
    return largest;
}

std::uint64_t FedSeeding::weighRows(double scale) {
    if (!m_latestSeed.empty())
        pass(m_monitor, {});
    m_scale = scale;
    std::ranges::fill(m_totals, 0);
    for (std::int64_t row = 0; row < m_range.size(); ++row)
        m_totals[row / m_pieceRows] += share(row, m_distances[row]);
    return std::reduce(m_totals.begin(), m_totals.end());
}

std::vector<float> FedSeeding::drawRows(std::span<const std::uint64_t> offsets) {
    std::vector<float> values;
    Monitor quiet(&m_monitor);
    for (std::uint64_t offset : offsets) {
        std::int64_t piece = 0;
        for (; m_totals[piece] <= offset; ++piece)
            offset -= m_totals[piece];
        const std::int64_t first = piece * m_pieceRows;
        const std::int64_t start = m_range.first + first;
        const HostMatrix rows =
            m_feed.load({start, std::min(m_range.end, start + m_pieceRows)}, quiet);
        catchUp(first, rows.view());
        // The bound matters only if the file has changed meanwhile.
        std::int64_t row = first;
        for (; row + 1 < first + rows.rows() && share(row, m_distances[row]) <= offset; ++row)
            offset -= share(row, m_distances[row]);
        values.insert(values.end(), rows.row(row - first), rows.row(row - first + 1));
    }
    return values;
}

std::vector<std::uint64_t> FedSeeding::tryCandidates(std::span<const float> candidates,
                                                     Monitor& monitor) {
    m_candidates.assign(candidates.begin(), candidates.end());
    const int columns = m_feed.columns();
    const Matrix points{candidates.data(), std::ssize(candidates) / columns, columns};
    pass(monitor, [&](std::int64_t first, const Matrix& rows) {
        auto& gains = m_gains[first / m_pieceRows] = {};
        for (std::int64_t row = first; row < first + rows.rows; ++row) {
            const double before = m_distances[row];
            for (int index = 0; index < points.rows; ++index) {
                const double after =
                    nearer(before, rows.row(row - first), points.row(index), columns);
                gains[index] += share(row, before) - share(row, after);
            }
        }
    });
    std::vector<std::uint64_t> all(points.rows);
    for (const auto& gains : m_gains)
        std::ranges::transform(all, gains, all.begin(), std::plus());
    return all;
}

void FedSeeding::acceptCandidate(int index) {
    const auto seed = m_candidates.begin() + std::int64_t(index) * m_feed.columns();
    m_latestSeed.assign(seed, seed + m_feed.columns());
    for (std::size_t piece = 0; piece < m_totals.size(); ++piece)
        m_totals[piece] -= m_gains[piece][index];
}

Bulk<std::uint64_t> FedSeeding::proposalTotals(const ProposalPlan& plan) const {
    requireMemory(double(m_range.size()) * sizeof(std::uint64_t), "Seeding");
    Bulk<std::uint64_t> totals(m_range.size());
    std::uint64_t total = 0;
    for (std::int64_t row = 0; row < m_range.size(); ++row)
        totals[row] = total += share(row, m_distances[row]) + plan.evenWeight;
    return totals;
}

} // namespace lloydscope
