#include "widgets/picture/Picture.h"

#include "core/data/Text.h"
#include "widgets/picture/Axes.h"
#include "widgets/picture/CentroidMarks.h"
#include "widgets/picture/GridImage.h"
#include "widgets/picture/PointMarks.h"

#include <QObject>

namespace lloydscope {
namespace {

QMargins marginsOf(const Picture& picture) {
    return axisMargins(picture.camera.is3d(), QFontMetricsF(picture.font)).toMargins();
}

QString omissions(const Picture& picture, const Placement& placement, bool isSample) {
    QStringList notes;
    const std::int64_t points = isSample ? std::ssize(placement.sample) : placement.points;
    if (const std::int64_t rows = picture.rows - placement.gaps; points < rows)
        notes << QObject::tr("Sample of %1 of %2 rows")
                     .arg(formatCount(points).c_str(), formatCount(rows).c_str());
    if (placement.gaps > 0)
        notes << QObject::tr("Not drawn: %1 with a gap")
                     .arg(formatCount(placement.gaps, "row").c_str());
    notes << centroidOmission(picture);
    if (picture.isWeighted && !placement.projectsCentroids() && picture.showsCentroids &&
        picture.paths.iterations() > 0)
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

bool Picture::needsFrame() const {
    return arrangement.placement && arrangement.placement->points > dotBudget && !size.isEmpty();
}

void Picture::layOut() {
    const int legendWidth = std::min(legend().widthWanted(), size.width() * 3 / 10);
    camera.setViewport(
        QRect(QPoint(), size).marginsRemoved(marginsOf(*this)).adjusted(0, 0, -legendWidth, 0));
}

Legend Picture::legend() const {
    Legend key(paint, listsClusters || arrangement.grid ? moment.k() : 0, names, font);
    const int top = int(camera.viewport().top());
    key.setArea({int(frameOfAxes().right()) + marginsOf(*this).right(), top,
                 std::min(key.widthWanted(), size.width() * 3 / 10), size.height() - top});
    return key;
}

FrameRequest Picture::frameRequest() const {
    const QSize pixels = size * pixelRatio;
    return {{arrangement.placement, camera.map(pixelRatio), pixels.width(), pixels.height(),
             pixelRatio},
            paint,
            moment,
            showsMoves};
}

Drawing Picture::draw(std::span<const std::int32_t> labels,
                      const std::shared_ptr<const Frame>& frame) const {
    Drawing drawing;
    drawing.size = size;
    drawing.font = font;
    drawing.colours = colours;
    if (scales().dimensions == 0 || size.isEmpty())
        return drawing;

    Axes axes = layOutAxes(camera, scales(), frameOfAxes(), QFontMetricsF(font));
    drawing.captions = std::move(axes.captions);
    if (!camera.is3d())
        drawing.frame = frameOfAxes();
    if (const auto& grid = arrangement.grid) {
        drawing.layers.emplace_back(
            gridImage(*grid, plane, labels, paint, camera, size, pixelRatio));
        if (const auto place = chosenRow ? grid->placeOf(plane, *chosenRow) : std::nullopt)
            markRow(drawing, camera.toScreen({(*place)[0], (*place)[1], 0}));
    } else {
        Lines lines{1, colours->grid};
        for (const QLineF& line : axes.gridLines)
            lines.add(line.p1(), line.p2(), QRectF(QPointF(), size));
        drawing.layers.emplace_back(std::move(lines));
        const PointMarks points(*this, frame.get());
        points.draw(drawing, labels, frame);
        drawCentroids(drawing, *this);
        if (const std::int64_t point = chosenRow ? arrangement.placement->point(*chosenRow) : -1;
            point >= 0)
            markRow(drawing, camera.toScreen(arrangement.placement->at(point)));
        drawing.note = omissions(*this, *arrangement.placement, points.isSample());
    }
    if (const Legend key = legend(); key.widthWanted() > 0)
        drawing.overlay = [key, look = colours](QPainter& painter) { key.paint(painter, *look); };
    return drawing;
}

Drawing Picture::drawWhole(Raster& raster, const Monitor& monitor) const {
    const auto snapshot = moment.snapshot(monitor);
    return draw(snapshot->labels,
                needsFrame() ? std::make_shared<const Frame>(raster.draw(frameRequest(), monitor))
                             : nullptr);
}

std::optional<std::int64_t> Picture::rowAt(QPointF position, const Frame* frame) const {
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
        if (const std::int64_t point = PointMarks(*this, frame).pointAt(position); point >= 0)
            row = arrangement.placement->row(point);
    }
    return row < 0 ? std::nullopt : std::optional(row);
}

QRectF Picture::frameOfAxes() const {
    const QRectF image(camera.toScreen(camera.box().low), camera.toScreen(camera.box().high));
    return arrangement.grid && image.intersects(camera.viewport()) ? camera.viewport() & image
                                                                   : camera.viewport();
}

} // namespace lloydscope
