#include "core/prepare/Parallel.h"
#include "core/prepare/PcaRows.h"

#include <numeric>

namespace lloydscope::prepare {

SparsePcaRows::SparsePcaRows(std::int64_t rows, std::span<const std::int64_t> counts) {
    m_rows = rows;
    m_mean.resize(counts.size());
    // A strip's part of a basis should stay in the second-level cache, a row should have a few
    // dozen values in it, and there should be strips enough for the threads.
    const auto stored = std::accumulate(counts.begin(), counts.end(), std::int64_t(1));
    const double columnsPerValue = double(rows) * columns() / double(stored);
    const double width = std::max(48 * columnsPerValue, std::min(512.0, columns() / 16.0));
    m_stripWidth = int(std::clamp<double>(width, 1, columns()));
    m_strips.resize((columns() + m_stripWidth - 1) / m_stripWidth);
    for (std::size_t first = 0; Strip& strip : m_strips) {
        const auto own =
            counts.subspan(first, std::min<std::size_t>(m_stripWidth, counts.size() - first));
        const auto size = std::accumulate(own.begin(), own.end(), std::int64_t(0));
        strip.offsets.reserve(rows + 1);
        strip.offsets.push_back(0);
        strip.columns.reserve(size);
        strip.values.reserve(size);
        first += m_stripWidth;
    }
}

void SparsePcaRows::add(Slice& slice) {
    const double share = 1 / double(m_rows);
    for (std::int64_t row = 0; row < slice.rows(); ++row) {
        const std::int32_t* columns = slice.columns.data() + slice.offsets[row];
        const std::int32_t* const end = slice.columns.data() + slice.offsets[row + 1];
        const double* values = slice.values.data() + slice.offsets[row];
        double squares = 0;
        for (std::int64_t limit = m_stripWidth; Strip& strip : m_strips) {
            const std::int64_t count = std::lower_bound(columns, end, limit) - columns;
            const std::int64_t place = strip.offsets.back();
            strip.offsets.push_back(place + count);
            strip.columns.resize(place + count);
            strip.values.resize(place + count);
            for (std::int64_t index = 0; index < count; ++index) {
                strip.columns[place + index] = columns[index];
                const double value = strip.values[place + index] = float(values[index]);
                m_mean[columns[index]] += value * share;
                squares += value * value;
            }
            columns += count;
            values += count;
            limit += m_stripWidth;
        }
        m_totalVariance += squares * share;
    }
    if (slice.rows() > 0 && slice.first + slice.rows() == m_rows)
        m_totalVariance -= std::inner_product(m_mean.begin(), m_mean.end(), m_mean.begin(), 0.0);
}

Panel SparsePcaRows::scatter(const Panel& basis, Monitor& monitor, Phase phase) const {
    constexpr std::int64_t pieceRows = 512;
    const Kernels& kernel = kernels();
    PanelOf<float> table(columns(), basis.lanes());
    const int lanes = table.lanes();
    // The scores start at minus the mean's. They then sum to 0, which centres the second product.
    std::vector<double> start(lanes);
    for (int column = 0; column < columns(); ++column) {
        std::copy_n(basis.row(column), basis.lanes(), table.row(column));
        for (int lane = 0; lane < lanes; ++lane)
            start[lane] -= m_mean[column] * table.row(column)[lane];
    }
    PanelOf<float> scores(std::min(m_rows, bandRows), lanes);
    PanelOf<float> bandImage(columns(), lanes);
    Panel image(columns(), basis.lanes());
    for (std::int64_t first = 0; first < m_rows; first += bandRows) {
        monitor.report(phase, double(first) / double(m_rows));
        const std::int64_t count = std::min(bandRows, m_rows - first);
        parallelFor((count + pieceRows - 1) / pieceRows, [&](std::int64_t piece) {
            const std::int64_t end = std::min(count, (piece + 1) * pieceRows);
            for (std::int64_t row = piece * pieceRows; row < end; ++row)
                std::ranges::copy(start, scores.row(row));
            for (const Strip& strip : m_strips) {
                monitor.throwIfCancelled();
                for (std::int64_t row = piece * pieceRows; row < end; ++row)
                    kernel.addFloatRows(scores.row(row), table.row(0), lanes,
                                        strip.row(first + row));
            }
        });
        parallelFor(std::ssize(m_strips), [&](std::int64_t strip) {
            for (std::int64_t row = 0; row < count; ++row) {
                monitor.throwIfCancelled();
                kernel.spreadRow(scores.row(row), bandImage.row(0), lanes,
                                 m_strips[strip].row(first + row));
            }
            const std::int64_t end = std::min<std::int64_t>(columns(), (strip + 1) * m_stripWidth);
            for (std::int64_t column = strip * m_stripWidth; column < end; ++column) {
                for (int lane = 0; lane < image.lanes(); ++lane)
                    image.row(column)[lane] += bandImage.row(column)[lane];
                std::fill_n(bandImage.row(column), lanes, 0.0F);
            }
        });
    }
    return image;
}

} // namespace lloydscope::prepare
