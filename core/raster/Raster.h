#pragma once

#include "core/kmeans/History.h"
#include "core/raster/Colouring.h"
#include "core/raster/PixelCounts.h"
#include "core/raster/Placement.h"

namespace lloydscope {

/// What an image of the points covers.
struct Viewfinder {
    std::shared_ptr<const Placement> placement;
    /// To device pixels, as are the sides.
    ScreenMap map;
    int width = 0;
    int height = 0;
    /// Device pixels to a logical one.
    double pixelRatio = 1;

    bool operator==(const Viewfinder&) const = default;
};

struct RenderRequest {
    Viewfinder view;
    RowPaint paint;
    Moment moment;
    bool marksMoves = true;

    bool operator==(const RenderRequest&) const = default;
};

/// Every point in view. Shared between threads as a constant.
struct Rendering {
    RenderRequest request;
    std::int64_t pointsInView = 0;
    /// The points in view if they are within dotBudget, and then there is no image. Else a sample.
    std::vector<std::int64_t> points;

    /// From the top left, not premultiplied: the rows' commonest colour or, on a scale, that of
    /// their mean. The more rows, the more opaque.
    std::vector<Rgb> pixels;
    /// For each pixel one of its points, or -1.
    std::shared_ptr<const std::vector<std::int64_t>> pointAt;
    /// The moves in view. Empty if there are so many that they tint the image instead.
    std::vector<Move> moves;

    bool isImage() const { return !pixels.empty(); }
};

/// The diameter of a dot among so many, in logical pixels.
double dotDiameter(std::int64_t points);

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

    /// What the bins hold. Its placement is null while they hold nothing whole.
    RenderRequest m_held;
    PixelCounts m_bins;
    std::int64_t m_pointsInView = 0;
    std::vector<std::int64_t> m_points;
    std::shared_ptr<const std::vector<std::int64_t>> m_pointAt;
};

} // namespace lloydscope
