#pragma once

#include "widgets/picture/Picture.h"

namespace lloydscope {

/// How far from a point, in logical pixels, the pointer still means it.
constexpr double pointerReach = 7;

/// It keeps the rendering alive.
QImage imageOf(const std::shared_ptr<const Rendering>& rendering);

/// The size of the ring around a dot of this diameter whose row has moved.
DotSize ringAround(double diameter);

/// The points of a flat view of a placement: as a rendering's image, as dots, or for want of a
/// rendering of this view as a sample. Both arguments must outlive it; `rendering` may be null.
class PointMarks {
public:
    PointMarks(const Picture& picture, const Rendering* rendering);

    bool isSample() const { return m_picture.needsRendering() && !m_isRendered; }
    /// `owner` keeps the rendering alive for as long as the drawing shows its image.
    void draw(Drawing& drawing, std::span<const std::int32_t> labels,
              const std::shared_ptr<const Rendering>& owner) const;
    /// The one that is drawn at or near `position`, or -1.
    std::int64_t pointAt(QPointF position, std::span<const std::int32_t> labels) const;

private:
    struct Dot {
        std::int64_t point;
        QPointF centre;
    };

    bool isImage() const { return m_isRendered && m_rendering->isImage(); }
    /// Those of `points` that are in view. In a flow, they must be the sample.
    std::vector<Dot> place(std::span<const std::int64_t> points) const;
    std::vector<Dot> dots() const;
    Dots rings(double diameter) const;

    const Picture& m_picture;
    const Placement& m_placement;
    const Rendering* m_rendering;
    bool m_isRendered;
};

/// Draws cross hairs around the chosen row.
void markRow(Drawing& drawing, QPointF centre);

/// Where the centroids are drawn, part of the way to the next iteration if they glide; or the
/// seeds.
std::vector<Vector3> centroidPlaces(const Picture& picture);

/// The centroids' badges, trails and borders. The picture must have a placement. A 3-D view has
/// points in `front`, behind which the marks are faint.
void drawCentroids(Drawing& drawing, const Picture& picture, std::span<const std::int32_t> labels,
                   const DepthMap* front);

/// Where the rows of another placement's sample are drawn now. Those without a point get NaN.
std::vector<QPointF> presentPlaces(const Picture& picture, const Placement& other);

/// What is left out because K is large; else empty.
QString centroidOmission(const Picture& picture);

} // namespace lloydscope
