#include "widgets/picture/Picture.h"

#include "widgets/Texts.h"
#include "widgets/drawing/Axes.h"
#include "widgets/picture/GridImage.h"
#include "widgets/picture/Marks.h"

#include <QLineF>
#include <QObject>
#include <QPainter>
#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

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
         axis == 2 ? -90 : std::remainder(-edge.angle(), 180.0), true});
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

    Lines grid{1, drawing.colours->grid};
    for (int axis = 0; axis < 3; ++axis) {
        const QLineF edge(camera.toScreen(with(corners[axis], axis, box.low[axis])),
                          camera.toScreen(with(corners[axis], axis, box.high[axis])));
        const std::vector<Tick> ticks =
            scales.isMap ? std::vector<Tick>()
                         : ticksAlong(scales, axis, box, std::min(edge.length(), 4000.0), font);
        std::vector<double> levels{box.low[axis], box.high[axis]};
        for (const Tick& tick : ticks)
            levels.push_back(tick.value);
        for (const double level : levels) {
            const Vector3 start = with(far, axis, level);
            for (const int across : {(axis + 1) % 3, (axis + 2) % 3})
                grid.add(camera.toScreen(start), camera.toScreen(with(start, across, near[across])),
                         QRectF(QPointF(), drawing.size));
        }
        if (!scales.isMap && edge.length() > 1.5 * font.height())
            letterEdge(drawing, camera, axis, corners[axis], edge, ticks, nameOfAxis(scales, axis));
    }
    drawing.layers.emplace_back(std::move(grid));
}

/// The room that the axes' lettering needs around the camera's viewport.
QMargins marginsOf(const Picture& picture) {
    const QMarginsF lines = picture.scales().isMap  ? QMarginsF(1, 1.2, 1, 1)
                            : picture.camera.is3d() ? QMarginsF(4.5, 1.2, 2.5, 1.8)
                                                    : QMarginsF(4.2, 1.2, 1.2, 3);
    return (lines * QFontMetricsF(picture.font).height()).toMargins();
}

QString omissions(const Picture& picture, const Placement& placement, bool isSample) {
    QStringList notes;
    const std::int64_t points = isSample ? std::ssize(placement.sample) : placement.points;
    if (const std::int64_t rows = picture.rows - placement.gaps; points < rows)
        notes << QObject::tr("Sample of %1 of %2 rows").arg(countText(points), countText(rows));
    if (placement.gaps > 0)
        notes << QObject::tr("Not drawn: %1 with a gap").arg(countText(placement.gaps, "row"));
    notes << QString::fromStdString(placement.note).remove(QRegularExpression("[.]$"))
          << centroidOmission(picture);
    if (picture.isWeighted && !placement.projectsCentroids() && !placement.scales.isMap &&
        picture.showsCentroids && picture.paths.iterations() > 0)
        notes << QObject::tr("Centroids at their rows' unweighted mean");
    notes.removeAll(QString());
    return notes.join(" · ");
}

} // namespace

AxisScales Picture::scales() const {
    const auto& [placement, grid] = arrangement;
    return grid ? grid->scales() : placement ? placement->scales : AxisScales();
}

bool Picture::hasBorders() const {
    const auto& placement = arrangement.placement;
    return placement && placement->projection && placement->projection->centre.size() == 2;
}

bool Picture::needsRendering() const {
    return arrangement.placement && arrangement.placement->points > dotBudget && !size.isEmpty();
}

QPointF Picture::flowed(std::size_t index, QPointF target) const {
    if (!flow || std::isnan((*flow)[index].x()))
        return target;
    const QPointF from = (*flow)[index];
    return from + flowShare * (target - from);
}

void Picture::layOut() {
    const int legendWidth = legend().area().width();
    camera.setViewport(
        QRect(QPoint(), size).marginsRemoved(marginsOf(*this)).adjusted(0, 0, -legendWidth, 0));
}

Legend Picture::legend() const {
    const int top = marginsOf(*this).top();
    Legend key(*this, {size.width() * (isFigure ? 5 : 3) / 10, size.height() - top});
    key.moveTo({int(frameOfAxes().right()) + marginsOf(*this).right(), top});
    return key;
}

RenderRequest Picture::renderRequest() const {
    const QSize pixels = size * pixelRatio;
    return {{arrangement.placement, camera.map(pixelRatio), pixels.width(), pixels.height(),
             pixelRatio},
            paint,
            seedsChosen ? Moment() : moment,
            showsMoves};
}

Drawing Picture::draw(std::span<const std::int32_t> labels,
                      const std::shared_ptr<const Rendering>& rendering) const {
    Drawing drawing(*this);
    if (scales().dimensions == 0 || size.isEmpty())
        return drawing;

    if (seedsChosen)
        labels = {};
    drawAxes(drawing);
    if (const auto& grid = arrangement.grid) {
        drawing.layers.emplace_back(gridImage(*this, *grid, labels));
        if (const auto place = chosenRow ? grid->placeOf(plane, *chosenRow) : std::nullopt)
            markRow(drawing, camera.toScreen({(*place)[0], (*place)[1], 0}));
    } else {
        const PointMarks points(*this, rendering.get());
        points.draw(drawing, labels, rendering);
        drawCentroids(drawing, *this, labels);
        if (const std::int64_t point = chosenRow ? arrangement.placement->point(*chosenRow) : -1;
            point >= 0)
            markRow(drawing, camera.toScreen(arrangement.placement->at(point)));
        drawing.note = omissions(*this, *arrangement.placement, points.isSample());
    }
    if (moment.pass() > 0 && !moment.hasLabels()) {
        drawing.note += (drawing.note.isEmpty() ? "" : " · ") +
                        QObject::tr("Without the source, a pass cannot colour the rows");
    }
    if (const Legend key = legend(); !key.area().isEmpty())
        drawing.overlay = [key, look = colours](QPainter& painter) { key.paint(painter, *look); };
    return drawing;
}

Drawing Picture::drawWhole(Raster& raster, const Monitor& monitor) const {
    const auto snapshot = moment.snapshot(monitor);
    return draw(snapshot->labels, needsRendering() ? std::make_shared<const Rendering>(
                                                         raster.draw(renderRequest(), monitor))
                                                   : nullptr);
}

std::optional<std::int64_t> Picture::rowAt(QPointF position, const Rendering* rendering) const {
    if (!camera.is3d() && !frameOfAxes().contains(position))
        return std::nullopt;
    std::int64_t row = -1;
    if (const auto& grid = arrangement.grid) {
        const Vector3 place = camera.fromScreen(position);
        if (const std::int64_t line = grid->pixelAt(1, place[1]); line >= 0) {
            row = grid->pixelAt(0, place[0]);
            grid->findRows(plane, line, {&row, 1});
        }
    } else if (arrangement.placement) {
        if (const std::int64_t point = PointMarks(*this, rendering).pointAt(position); point >= 0)
            row = arrangement.placement->row(point);
    }
    return row < 0 ? std::nullopt : std::optional(row);
}

void Picture::drawAxes(Drawing& drawing) const {
    if (camera.is3d()) {
        drawWalls(drawing, camera, scales());
        return;
    }
    const QFontMetricsF metrics(font);
    drawing.frame = frameOfAxes();
    if (scales().isMap)
        return;
    const FlatAxes axes = flatAxes(camera, scales(), drawing.frame, metrics);
    if (!arrangement.grid)
        axes.drawGrid(drawing);
    axes.drawLettering(drawing);
    if (scales().dimensions < 2) {
        const QPointF centre(axes.area.left() - metrics.height(), axes.area.center().y());
        drawing.captions.push_back({QObject::tr("spread out at random"), centre, -90});
    }
}

QRectF Picture::frameOfAxes() const {
    const QRectF image(camera.toScreen(camera.box().low), camera.toScreen(camera.box().high));
    return arrangement.grid && image.intersects(camera.viewport()) ? camera.viewport() & image
                                                                   : camera.viewport();
}

} // namespace lloydscope
