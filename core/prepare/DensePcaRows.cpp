#include "core/prepare/Parallel.h"
#include "core/prepare/PcaRows.h"

#include <array>
#include <numeric>

namespace lloydscope::prepare {
namespace {

/// A strip's part of a basis stays in the first-level cache.
constexpr int tile = 32;

constexpr std::array<std::int32_t, tile> inOrder = [] {
    std::array<std::int32_t, tile> indices{};
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}();

} // namespace

DensePcaRows::DensePcaRows(const Matrix& matrix, const Monitor& monitor) : m_matrix(matrix) {
    m_rows = matrix.rows;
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

Panel DensePcaRows::scatter(const Panel& basis, Monitor& monitor, Phase phase) const {
    Panel scores(std::min(m_rows, bandRows), basis.lanes());
    Panel image(columns(), basis.lanes());
    for (std::int64_t first = 0; first < m_rows; first += bandRows) {
        monitor.report(phase, double(first) / double(m_rows));
        const std::int64_t count = std::min(bandRows, m_rows - first);
        const auto rowsFrom = [&](std::int64_t top) {
            monitor.throwIfCancelled();
            return m_matrix.slice(first + top, std::min<std::int64_t>(tile, count - top));
        };
        parallelFor((count + tile - 1) / tile, [&](std::int64_t piece) {
            const std::int64_t top = piece * tile;
            std::fill_n(scores.row(top), rowsFrom(top).rows * scores.lanes(), 0.0);
            for (int column = 0; column < columns(); column += tile)
                score(rowsFrom(top), column, basis, scores.row(top));
        });
        parallelFor((columns() + tile - 1) / tile, [&](std::int64_t strip) {
            for (std::int64_t top = 0; top < count; top += tile)
                weigh(rowsFrom(top), int(strip * tile), scores.row(top), image);
        });
    }
    return image;
}

void DensePcaRows::score(const Matrix& rows, int firstColumn, const Panel& basis,
                         double* scores) const {
    const Kernels& kernel = kernels();
    const int width = std::min(tile, columns() - firstColumn);
    std::array<double, tile> centred{};
    for (std::int64_t row = 0; row < rows.rows; ++row) {
        const float* values = rows.row(row) + firstColumn;
        for (int index = 0; index < width; ++index)
            centred[index] = values[index] - m_mean[firstColumn + index];
        kernel.addRows(scores + row * basis.lanes(), basis.row(firstColumn), basis.lanes(),
                       {inOrder.data(), centred.data(), width});
    }
}

void DensePcaRows::weigh(const Matrix& rows, int firstColumn, const double* scores,
                         Panel& image) const {
    const Kernels& kernel = kernels();
    const int width = std::min(tile, columns() - firstColumn);
    std::array<std::array<double, tile>, tile> centred{};
    for (std::int64_t row = 0; row < rows.rows; ++row) {
        const float* values = rows.row(row) + firstColumn;
        for (int index = 0; index < width; ++index)
            centred[index][row] = values[index] - m_mean[firstColumn + index];
    }
    for (int index = 0; index < width; ++index) {
        kernel.addRows(image.row(firstColumn + index), scores, image.lanes(),
                       {inOrder.data(), centred[index].data(), rows.rows});
    }
}

} // namespace lloydscope::prepare
