#pragma once

#include "core/raster/PixelCounts.h"
#include "core/raster/SolidRaster.h"

namespace lloydscope {

/// Bins all points into an image, on all cores. It keeps the bins, so another iteration of the same
/// view costs only the moves in between. One thread at a time may use it.
class Raster {
public:
    /// Throws Cancelled.
    Rendering draw(const RenderRequest& request, const Monitor& monitor);

private:
    bool canFollow(const RenderRequest& request) const;
    void binAll(const RenderRequest& request, const Monitor& monitor);
    void follow(const RenderRequest& request, const Monitor& monitor);

    /// Draws the solid views instead.
    SolidRaster m_solid;
    /// What the bins hold. Its placement is null while they hold nothing whole.
    RenderRequest m_held;
    PixelCounts m_bins;
    std::int64_t m_pointsInView = 0;
    std::vector<std::int64_t> m_points;
    std::shared_ptr<const std::vector<std::int64_t>> m_pointAt;
};

} // namespace lloydscope
