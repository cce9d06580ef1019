#include "core/prepare/PcaRows.h"

#include "core/prepare/Parallel.h"

#include <array>
#include <numeric>

namespace lloydscope::prepare {
namespace {

/// A dense strip's part of a basis stays in the first-level cache.
constexpr int tile = 32;

constexpr std::array<std::int32_t, tile> inOrder = [] {
    std::array<std::int32_t, tile> indices{};
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}();

} // namespace

Panel PcaRows::scatter(const Panel& basis, Monitor& monitor, Phase phase) const {
    const int lanes = basis.lanes();
    const std::int64_t pieceRows = m_isUncentred ? 512 : 64;
    const std::int64_t bandRows =
        std::min(m_rows, std::max<std::int64_t>(8192, 2 * pieceRows * threadCount()));
    Panel start(1, lanes);
    for (std::int32_t column = 0; m_isUncentred && column < columns(); ++column) {
        const double weight = -m_mean[column];
        kernels().addRows(start.row(0), basis.row(0), lanes, {&column, &weight, 1});
    }
    // The scores sum to 0, so the second product needs no centring.
    Panel scores(bandRows, lanes);
    Panel image(columns(), lanes);
    for (std::int64_t first = 0; first < m_rows; first += bandRows) {
        monitor.report(phase, double(first) / double(m_rows));
        const std::int64_t count = std::min(bandRows, m_rows - first);
        const std::int64_t pieces = (count + pieceRows - 1) / pieceRows;
        const auto pieceOf = [&](std::int64_t piece) {
            monitor.throwIfCancelled();
            return Band{first + piece * pieceRows, first + std::min(count, (piece + 1) * pieceRows),
                        scores.row(piece * pieceRows)};
        };
        parallelFor(pieces, [&](std::int64_t piece) {
            const Band band = pieceOf(piece);
            for (std::int64_t row = 0; row < band.end - band.first; ++row)
                std::copy_n(start.row(0), lanes, band.scores + row * lanes);
            for (int strip = 0; strip < strips(); ++strip)
                score(pieceOf(piece), strip, basis);
        });
        parallelFor(strips(), [&](std::int64_t strip) {
            for (std::int64_t piece = 0; piece < pieces; ++piece)
                weigh(pieceOf(piece), int(strip), image);
        });
    }
    return image;
}

DensePcaRows::DensePcaRows(const Matrix& matrix, const Monitor& monitor) : m_matrix(matrix) {
    m_rows = matrix.rows;
    m_stripWidth = tile;
    m_mean.resize(matrix.columns);
    for (std::int64_t row = 0; row < m_rows; ++row) {
        monitor.throwIfCancelled();
        for (int column = 0; column < matrix.columns; ++column)
            m_mean[column] += matrix.row(row)[column];
    }
    for (double& mean : m_mean)
        mean /= double(m_rows);
    std::vector<double> squares(matrix.columns);
    for (std::int64_t row = 0; row < m_rows; ++row) {
        monitor.throwIfCancelled();
        for (int column = 0; column < matrix.columns; ++column) {
            const double centred = matrix.row(row)[column] - m_mean[column];
            squares[column] += centred * centred;
        }
    }
    m_totalVariance = std::accumulate(squares.begin(), squares.end(), 0.0) / double(m_rows);
}

void DensePcaRows::score(const Band& band, int strip, const Panel& basis) const {
    const Kernels& kernel = kernels();
    const int first = strip * tile;
    const int count = std::min(tile, columns() - first);
    std::array<double, tile> centred{};
    double* scores = band.scores;
    for (std::int64_t row = band.first; row < band.end; ++row, scores += basis.lanes()) {
        const float* values = m_matrix.row(row) + first;
        for (int index = 0; index < count; ++index)
            centred[index] = values[index] - m_mean[first + index];
        kernel.addRows(scores, basis.row(first), basis.lanes(),
                       {inOrder.data(), centred.data(), count});
    }
}

void DensePcaRows::weigh(const Band& band, int strip, Panel& image) const {
    const Kernels& kernel = kernels();
    const int first = strip * tile;
    const int width = std::min(tile, columns() - first);
    std::array<std::array<double, tile>, tile> centred{};
    for (std::int64_t top = band.first; top < band.end; top += tile) {
        const std::int64_t count = std::min<std::int64_t>(tile, band.end - top);
        for (std::int64_t row = 0; row < count; ++row) {
            const float* values = m_matrix.row(top + row) + first;
            for (int index = 0; index < width; ++index)
                centred[index][row] = values[index] - m_mean[first + index];
        }
        const double* scores = band.scores + (top - band.first) * image.lanes();
        for (int index = 0; index < width; ++index) {
            kernel.addRows(image.row(first + index), scores, image.lanes(),
                           {inOrder.data(), centred[index].data(), count});
        }
    }
}

SparsePcaRows::SparsePcaRows(std::int64_t rows, std::span<const std::int64_t> counts) {
    m_rows = rows;
    m_isUncentred = true;
    m_mean.resize(counts.size());
    // A strip's part of a basis should stay in the second-level cache, a row should have a few
    // dozen values in it, and there should be strips enough for the threads.
    const auto stored = std::accumulate(counts.begin(), counts.end(), std::int64_t(1));
    const double columnsPerValue = double(rows) * columns() / double(stored);
    const double width = std::max(32 * columnsPerValue, std::min(512.0, columns() / 16.0));
    m_stripWidth = int(std::clamp<double>(width, 1, columns()));
    m_strips.resize(strips());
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

template <typename Use>
void SparsePcaRows::forEachRow(const Band& band, int strip, int lanes, const Use& use) const {
    const Strip& own = m_strips[strip];
    Bulk<double> values(m_stripWidth);
    for (std::int64_t row = band.first; row < band.end; ++row) {
        const std::int64_t begin = own.offsets[row];
        const std::int64_t count = own.offsets[row + 1] - begin;
        std::copy_n(own.values.data() + begin, count, values.data());
        use(band.scores + (row - band.first) * lanes,
            Weights{own.columns.data() + begin, values.data(), count});
    }
}

void SparsePcaRows::score(const Band& band, int strip, const Panel& basis) const {
    const Kernels& kernel = kernels();
    forEachRow(band, strip, basis.lanes(), [&](double* scores, Weights weights) {
        kernel.addRows(scores, basis.row(0), basis.lanes(), weights);
    });
}

void SparsePcaRows::weigh(const Band& band, int strip, Panel& image) const {
    const Kernels& kernel = kernels();
    forEachRow(band, strip, image.lanes(), [&](const double* scores, Weights weights) {
        kernel.spreadRow(scores, image.row(0), image.lanes(), weights);
    });
}

} // namespace lloydscope::prepare
