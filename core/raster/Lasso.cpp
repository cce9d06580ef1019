#include "core/raster/Lasso.h"

#include "core/base/Parallel.h"

#include <cmath>

namespace lloydscope {

Lasso::Lasso(const std::vector<Vector2>& corners, const ScreenMap& map)
    : m_map(map), m_bands(2048) {
    if (corners.empty())
        return;
    m_low = m_high = corners.front();
    for (const Vector2& corner : corners) {
        m_low = {std::min(m_low[0], corner[0]), std::min(m_low[1], corner[1])};
        m_high = {std::max(m_high[0], corner[0]), std::max(m_high[1], corner[1])};
    }
    if (m_high[1] > m_low[1])
        m_bandsPerPixel = double(m_bands.size()) / (m_high[1] - m_low[1]);
    for (std::size_t index = 0; index < corners.size(); ++index) {
        Edge edge{corners[index], corners[(index + 1) % corners.size()]};
        if (edge.top[1] > edge.bottom[1])
            std::swap(edge.top, edge.bottom);
        for (std::size_t band = bandAt(edge.top[1]); band <= bandAt(edge.bottom[1]); ++band)
            m_bands[band].push_back(edge);
    }
    if (m_high[0] > m_low[0] && m_high[1] > m_low[1])
        classifyCells();
}

void Lasso::spareHidden(const RowPaint& paint, const Moment& moment) {
    m_paint.hidden = paint.hidden;
    m_moment = paint.hidden ? moment : Moment();
}

void Lasso::classifyCells() {
    for (int axis = 0; axis < 2; ++axis)
        m_cellsPerPixel[axis] = (cells - 2 * rim) / (m_high[axis] - m_low[axis]);
    const auto middle = [this](int axis, int cell) {
        return m_low[axis] + (cell - rim + 0.5) / m_cellsPerPixel[axis];
    };
    for (int line = 0; line < cells; ++line) {
        for (int cell = 0; cell < cells; ++cell)
            m_cells[line * cells + cell] =
                contains(middle(0, cell), middle(1, line)) ? Cell::Inside : Cell::Outside;
    }
    // Each edge is walked in steps of half a cell, so it stays among the neighbours of those met.
    for (std::size_t band = 0; band < m_bands.size(); ++band) {
        for (const auto& [top, bottom] : m_bands[band]) {
            if (bandAt(top[1]) != band)
                continue;
            const int steps =
                1 + int(2 * std::max(std::abs(bottom[0] - top[0]) * m_cellsPerPixel[0],
                                     (bottom[1] - top[1]) * m_cellsPerPixel[1]));
            for (int step = 0; step <= steps; ++step) {
                const double share = double(step) / steps;
                const int met = cellAt(std::lerp(top[0], bottom[0], share),
                                       std::lerp(top[1], bottom[1], share));
                for (const int line : {met - cells, met, met + cells})
                    std::fill_n(&m_cells[line - 1], 3, Cell::Crossed);
            }
        }
    }
}

int Lasso::cellAt(double x, double y) const {
    // In this order of arguments, NaN gives 0.
    const auto along = [this](int axis, double position) {
        return int(std::min(cells - 1.0,
                            std::max(0.0, (position - m_low[axis]) * m_cellsPerPixel[axis] + rim)));
    };
    return along(1, y) * cells + along(0, x);
}

std::size_t Lasso::bandAt(double y) const {
    return std::min(m_bands.size() - 1, std::size_t(int((y - m_low[1]) * m_bandsPerPixel)));
}

bool Lasso::contains(double x, double y) const {
    if (!(x >= m_low[0] && x < m_high[0] && y >= m_low[1] && y < m_high[1]))
        return false;
    int crossings = 0;
    for (const auto& [top, bottom] : m_bands[bandAt(y)]) {
        const bool isLeft =
            (x - top[0]) * (bottom[1] - top[1]) < (y - top[1]) * (bottom[0] - top[0]);
        crossings += int(y >= top[1]) & int(y < bottom[1]) & int(isLeft);
    }
    return crossings % 2 == 1;
}

void Lasso::select(const Placement& placement, RowMask& rows, const Monitor& monitor) const {
    constexpr std::int64_t block = 1024;
    const auto snapshot = m_moment.snapshot(monitor);
    const std::span labels(snapshot->labels);
    const auto selectBlock = [&](std::int64_t number) {
        monitor.throwIfCancelled();
        const std::int64_t first = number * block;
        std::array<double, block> x{};
        std::array<double, block> y{};
        const auto count = std::size_t(std::min(block, placement.points - first));
        placement.toScreen(m_map, first, {x.data(), count}, {y.data(), count});
        std::array<int, block> met{};
        for (std::size_t index = 0; index < block; ++index)
            met[index] = cellAt(x[index], y[index]);
        for (std::size_t index = 0; index < count; ++index) {
            const Cell cell = m_cells[met[index]];
            bool isInside = cell == Cell::Inside;
            if (cell == Cell::Crossed) [[unlikely]]
                isInside = contains(x[index], y[index]);
            const std::int64_t row = placement.row(first + std::int64_t(index));
            rows.insertIf((labels.empty() || !m_paint.hides(labels[row])) && isInside, row);
        }
    };
    const std::int64_t blocks = (placement.points + block - 1) / block;
    // Two blocks of a sample may have rows in the same word of the mask.
    if (placement.rows.empty()) {
        parallelFor(blocks, selectBlock);
        return;
    }
    for (std::int64_t number = 0; number < blocks; ++number)
        selectBlock(number);
}

void Lasso::select(const PixelGrid& grid, std::int64_t plane, RowMask& rows,
                   const Monitor& monitor) const {
    const auto snapshot = m_moment.snapshot(monitor);
    const std::span labels(snapshot->labels);
    std::vector<std::int64_t> inside;
    for (std::int64_t line = 0; line < grid.pixels(1); ++line) {
        monitor.throwIfCancelled();
        inside.clear();
        for (std::int64_t position = 0; position < grid.pixels(0); ++position) {
            const auto [x, y] = m_map.apply({grid.middle(0, position), grid.middle(1, line), 0});
            if (contains(x, y))
                inside.push_back(position);
        }
        grid.findRows(plane, line, inside);
        for (const std::int64_t row : inside) {
            if (row >= 0 && (labels.empty() || !m_paint.hides(labels[row])))
                rows.insert(row);
        }
    }
}

} // namespace lloydscope
