#pragma once

#include "core/analysis/Placement.h"
#include "core/analysis/RowPaint.h"
#include "core/kmeans/Moment.h"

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

struct FrameRequest {
    Viewfinder view;
    RowPaint paint;
    Moment moment;
    bool marksMoves = true;

    bool operator==(const FrameRequest&) const = default;
};

/// Every point in view. Shared between threads as a constant.
struct Frame {
    FrameRequest request;
    std::int64_t pointsInView = 0;
    /// All of them if they are within dotBudget, and then there is no image. Else a sample.
    std::vector<std::int64_t> points;

    /// From the top left, not premultiplied: the rows' mean colour, the more opaque the more rows.
    std::vector<Rgb> pixels;
    /// For each pixel one of its points, or -1.
    std::shared_ptr<const std::vector<std::int64_t>> pointAt;
    /// The moves in view; but many tint an image instead.
    std::vector<Move> moves;

    bool isImage() const { return !pixels.empty(); }
};

/// The diameter of a dot among so many, in logical pixels.
double dotDiameter(std::int64_t points);

/// What the points of one pixel add up to.
template <typename T>
struct PixelSums {
    T count = 0;
    T red = 0;
    T green = 0;
    T blue = 0;
};

/// Bins all points into an image, on all cores. It keeps the bins, so another iteration of the same
/// view costs only the moves in between. One thread at a time may use it.
class Raster {
public:
    /// Throws Cancelled.
    Frame draw(const FrameRequest& request, const Monitor& monitor);

private:
    bool canFollow(const FrameRequest& request) const;
    void binAll(const FrameRequest& request, const Monitor& monitor);
    void follow(const FrameRequest& request, const Monitor& monitor);

    /// What the bins hold. Its placement is null while they hold nothing whole.
    FrameRequest m_held;
    /// One per pixel; and as many again for the faded rows, if the paint fades any.
    std::vector<PixelSums<std::int64_t>> m_bins;
    std::int64_t m_pointsInView = 0;
    std::vector<std::int64_t> m_points;
    std::shared_ptr<const std::vector<std::int64_t>> m_pointAt;
};

} // namespace lloydscope
