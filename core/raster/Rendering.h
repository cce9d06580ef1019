#pragma once

#include "core/kmeans/History.h"
#include "core/raster/Colouring.h"
#include "core/raster/Placement.h"

namespace lloydscope {

class DepthMap;

/// More rings than this would hide a picture of many points, so further moves tint it instead.
constexpr std::size_t mostRings = 1200;

/// What an image of the points covers.
struct Viewfinder {
    std::shared_ptr<const Placement> placement;
    /// To device pixels, as are the sides.
    ScreenMap map;
    int width = 0;
    int height = 0;
    /// Device pixels to a logical one.
    double pixelRatio = 1;

    std::int64_t pixels() const { return std::int64_t(width) * height; }
    /// Counted from the top left; -1 outside the view, and for NaN.
    std::int64_t pixelAt(double x, double y) const {
        const bool isInside = x >= 0 && x < width && y >= 0 && y < height;
        return isInside ? std::int64_t(y) * width + std::int64_t(x) : -1;
    }

    bool operator==(const Viewfinder&) const = default;
};

struct RenderRequest {
    Viewfinder view;
    RowPaint paint;
    Moment moment;
    bool marksMoves = true;
    /// Without one, a solid view yields only its depths.
    bool wantsImage = true;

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

    /// A solid view has only this and the pixels, which are opaque or blank.
    std::shared_ptr<const DepthMap> depths;

    bool isImage() const { return !pixels.empty(); }
};

/// The diameter of a dot among so many, in logical pixels.
double dotDiameter(std::int64_t points);

} // namespace lloydscope
