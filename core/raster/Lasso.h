#pragma once

#include "core/analysis/RowMask.h"
#include "core/raster/PixelGrid.h"
#include "core/raster/Rendering.h"

namespace lloydscope {

/// A closed outline on the screen. Where it crosses itself, the even-odd rule holds.
class Lasso {
public:
    Lasso(const std::vector<Vector2>& corners, const ScreenMap& map);

    bool contains(double x, double y) const;

    /// Has it pass over the rows of the clusters that `paint` hides at that moment.
    void spareHidden(const RowPaint& paint, const Moment& moment);

    // Both add the rows inside to `rows`, also those behind others, and throw Cancelled.
    void select(const Placement& placement, RowMask& rows, const Monitor& monitor) const;
    /// By the pixels' centres.
    void select(const PixelGrid& grid, std::int64_t plane, RowMask& rows,
                const Monitor& monitor) const;

private:
    struct Edge {
        Vector2 top;
        Vector2 bottom;
    };

    enum class Cell : std::uint8_t { Outside, Inside, Crossed };
    /// The grid has this many cells to a side, of which `rim` lie beyond either end of the outline.
    static constexpr int cells = 384;
    static constexpr int rim = 4;

    std::size_t bandAt(double y) const;
    void classifyCells();
    int cellAt(double x, double y) const;

    ScreenMap m_map;
    RowPaint m_paint;
    Moment m_moment; ///< Of no run, unless clusters are hidden.
    Vector2 m_low{};
    Vector2 m_high{};
    double m_bandsPerPixel = 0;
    /// The edges that reach into each of some level bands, so that a point meets only a few.
    std::vector<std::vector<Edge>> m_bands;
    /// A grid over the outline. Only a point in a cell that it may cross has to meet the edges.
    Vector2 m_cellsPerPixel{};
    std::vector<Cell> m_cells = std::vector(std::size_t(cells) * cells, Cell::Outside);
};

} // namespace lloydscope
