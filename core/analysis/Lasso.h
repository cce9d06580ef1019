#pragma once

#include "core/analysis/PixelGrid.h"
#include "core/analysis/Placement.h"
#include "core/analysis/RowSet.h"

namespace lloydscope {

/// A closed outline on the screen. Where it crosses itself, the even-odd rule holds.
class Lasso {
public:
    Lasso(const std::vector<Vector2>& corners, const ScreenMap& map);

    bool contains(double x, double y) const;

    // Both test every row, hidden or not, add those inside to `rows`, and throw Cancelled.
    void select(const Placement& placement, RowSet& rows, const Monitor& monitor) const;
    /// By the pixels' centres.
    void select(const PixelGrid& grid, std::int64_t plane, RowSet& rows,
                const Monitor& monitor) const;

private:
    struct Edge {
        Vector2 top;
        Vector2 bottom;
    };

    std::size_t bandAt(double y) const;

    ScreenMap m_map;
    Vector2 m_low{};
    Vector2 m_high{};
    double m_bandsPerPixel = 0;
    /// The edges that reach into each of some level bands, so that a point meets only a few.
    std::vector<std::vector<Edge>> m_bands;
};

} // namespace lloydscope
