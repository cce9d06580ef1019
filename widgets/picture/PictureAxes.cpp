#include "widgets/picture/PictureAxes.h"

#include "core/raster/DepthMap.h"

#include <QLineF>

#include <algorithm>
#include <array>
#include <cmath>

namespace lloydscope {
namespace {

Vector3 with(Vector3 point, int axis, double value) {
    point[axis] = value;
    return point;
}

QString nameOfAxis(const AxisScales& scales, int axis) {
    return QString::fromStdString(scales.axes[axis].name);
}

/// Labelled in the source's units, with the picture's coordinates as their values.
std::vector<Tick> ticksAlong(const AxisScales& scales, int axis, const Box& box, double pixels,
                             const QFontMetricsF& font) {
    const AxisScale& scale = scales.axes[axis];
    const double from = scale.value(box.low[axis]);
    const double to = scale.value(box.high[axis]);
    // The labels of the third axis stand above each other, so their width does not count.
    std::vector<Tick> ticks =
        axis == 2 ? roundTicks(std::min(from, to), std::max(from, to),
                               std::max(pixels / font.height() / 2, 2.0), scale.isWhole ? 1 : 0)
                  : spacedTicks(from, to, scale.isWhole, pixels, 3.5 * font.height(), font);
    for (Tick& tick : ticks)
        tick.value = scale.coordinate(tick.value);
    return ticks;
}

/// Writes an axis's labels and name along the edge of the box that passes through `corner`.
void letterEdge(Drawing& drawing, const Camera& camera, int axis, const Vector3& corner,
                const QLineF& edge, const std::vector<Tick>& ticks, const QString& name) {
    const QFontMetricsF font(drawing.font);
    const double line = font.height();
    QPointF outward = QPointF(edge.dy(), -edge.dx()) / edge.length();
    if (QPointF::dotProduct(outward, edge.center() - camera.toScreen(camera.box().centre())) < 0)
        outward = -outward;
    const double depth =
        std::abs(outward.x()) * widestLabel(ticks, font) + std::abs(outward.y()) * line;
    for (const Tick& tick : ticks) {
        const QPointF foot = camera.toScreen(with(corner, axis, tick.value));
        drawing.captions.push_back({tick.label, foot + outward * (6 + depth / 2)});
    }
    drawing.captions.push_back(
        {font.elidedText(name, Qt::ElideMiddle, std::max(edge.length(), 10 * line)),
         edge.center() + outward * (8 + depth + 0.6 * line),
         axis == 2 ? std::remainder(90 - edge.angle(), 180.0) - 90
                   : std::remainder(-edge.angle(), 180.0),
         true});
}

} // namespace

FlatAxes flatAxes(const Camera& camera, const AxisScales& scales, const QRectF& area,
                  const QFontMetricsF& font) {
    const Box view{camera.fromScreen(area.bottomLeft()), camera.fromScreen(area.topRight())};
    FlatAxes axes{area, {}, {}, 2.3 * font.height(), camera.viewport().size()};
    for (int axis = 0; axis < std::min(scales.dimensions, 2); ++axis) {
        FlatAxes::Side& side = axis == 0 ? axes.across : axes.upright;
        side = {ticksAlong(scales, axis, view, axis == 0 ? area.width() : area.height(), font),
                nameOfAxis(scales, axis)};
        for (Tick& tick : side.ticks)
            tick.value = camera.map().apply(with(view.low, axis, tick.value))[axis];
    }
    return axes;
}

void drawWalls(Drawing& drawing, const Camera& camera, const AxisScales& scales) {
    const QFontMetricsF font(drawing.font);
    const Box& box = camera.box();
    Vector3 far = box.low;
    Vector3 near = box.high;
    for (int axis = 0; axis < 3; ++axis) {
        if (camera.towardViewer()[axis] < 0)
            std::swap(far[axis], near[axis]);
    }
    // The lettered edges lie on the box's outline: two of the floor, and the left upright.
    const Vector3 cornerA = with(far, 0, near[0]);
    const Vector3 cornerB = with(far, 1, near[1]);
    const bool aIsLeft = camera.toScreen(cornerA).x() < camera.toScreen(cornerB).x();
    const std::array corners{cornerB, cornerA, aIsLeft ? cornerA : cornerB};

    // At their depth among the faded points, the walls lie behind all others too.
    const ScreenMap map = camera.map();
    const auto spotOf = [&](const Vector3& point) {
        return Spot{camera.toScreen(point), DepthMap::depthOf(map.depth(point), true)};
    };
    Lines grid{1, drawing.colours->grid};
    for (int axis = 0; axis < 3; ++axis) {
        const QLineF edge(camera.toScreen(with(corners[axis], axis, box.low[axis])),
                          camera.toScreen(with(corners[axis], axis, box.high[axis])));
        // The edge may reach behind the eye, once the view has been panned far away.
        if (!std::isfinite(edge.length()))
            continue;
        const std::vector<Tick> ticks =
            scales.isMap ? std::vector<Tick>()
                         : ticksAlong(scales, axis, box, std::min(edge.length(), 4000.0), font);
        std::vector<double> levels{box.low[axis], box.high[axis]};
        for (const Tick& tick : ticks)
            levels.push_back(tick.value);
        for (const double level : levels) {
            const Vector3 start = with(far, axis, level);
            for (const int across : {(axis + 1) % 3, (axis + 2) % 3})
                grid.add(spotOf(start), spotOf(with(start, across, near[across])),
                         QRectF(QPointF(), drawing.size));
        }
        if (!scales.isMap && edge.length() > 1.5 * font.height())
            letterEdge(drawing, camera, axis, corners[axis], edge, ticks, nameOfAxis(scales, axis));
    }
    drawing.layers.emplace_back(std::move(grid));
}

} // namespace lloydscope
