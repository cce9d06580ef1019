#include "widgets/picture/Picture.h"

#include "widgets/Texts.h"
#include "widgets/drawing/CloudActor.h"
#include "widgets/picture/CutPlane.h"
#include "widgets/picture/GridImage.h"
#include "widgets/picture/Marks.h"
#include "widgets/picture/PictureAxes.h"
#include "widgets/picture/SolidMarks.h"

#include <QObject>
#include <QPainter>
#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

/// The room that the axes' lettering needs around the camera's viewport.
QMargins marginsOf(const Picture& picture) {
    const QMarginsF lines = picture.scales().isMap  ? QMarginsF(1, 1.2, 1, 1)
                            : picture.camera.is3d() ? QMarginsF(4.5, 1.2, 2.5, 1.8)
                                                    : QMarginsF(4.2, 1.2, 1.2, 3);
    return (lines * QFontMetricsF(picture.font).height()).toMargins();
}

QString hiddenNote(const Picture& picture) {
    const auto& hidden = picture.paint.hidden;
    return hidden ? QObject::tr("Hidden: %1")
                        .arg(countText(std::ranges::count(*hidden, true), "cluster"))
                  : QString();
}

/// Only where a reader would take distances at face value.
QString stretchNote(const Picture& picture) {
    const AxisScales scales = picture.scales();
    const double stretch = picture.camera.stretch();
    if (stretch == 1 || !scales.keepsShape || scales.isMap || scales.dimensions < 2)
        return {};
    const double factor = std::max(stretch, 1 / stretch);
    return (stretch > 1 ? QObject::tr("Width stretched ×%1") : QObject::tr("Height stretched ×%1"))
        .arg(factor < 10 ? QString::number(factor, 'g', 2) : countText(std::llround(factor)));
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
    notes << hiddenNote(picture) << cutNote(picture) << stretchNote(picture);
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

bool Picture::isResident() const {
    const auto& placement = arrangement.placement;
    return mayUseCard && camera.is3d() && placement && !flow && !placement->isSettling &&
           placement->points > SolidMarks::mostDots &&
           placement->points <= ResidentCloud::mostPoints &&
           camera.zoom() <= ResidentCloud::mostZoom;
}

QPointF Picture::flowed(std::size_t index, QPointF target) const {
    if (!flow || std::isnan((*flow)[index].x()))
        return target;
    const QPointF from = (*flow)[index];
    return from + flowShare * (target - from);
}

void Picture::layOut() {
    camera.setFills(arrangement.placement && !hasEqualAxes);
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

RenderRequest Picture::content() const {
    const QSize pixels = size * pixelRatio;
    return {{arrangement.placement, camera.map(pixelRatio), pixels.width(), pixels.height(),
             pixelRatio},
            paint,
            seedsChosen ? Moment() : trial.value_or(moment),
            showsMoves};
}

RenderRequest Picture::renderRequest() const {
    RenderRequest request = content();
    if (isResident()) {
        request.wantsImage = false;
        if (!paint.sortsByLabel())
            request.moment = {};
    }
    return request;
}

Drawing Picture::draw(std::shared_ptr<const Snapshot> snapshot,
                      const std::shared_ptr<const Rendering>& rendering) const {
    Drawing drawing(*this);
    if (scales().dimensions == 0 || size.isEmpty())
        return drawing;

    if (seedsChosen)
        snapshot = std::make_shared<const Snapshot>();
    const std::span<const std::int32_t> labels = snapshot->labels;
    drawing.badgeScale = markScale;
    drawAxes(drawing);
    if (const auto& grid = arrangement.grid) {
        drawing.layers.emplace_back(gridImage(*this, *grid, labels));
        if (const auto place = chosenRow ? grid->placeOf(plane, *chosenRow) : std::nullopt)
            markRow(drawing, camera.toScreen({(*place)[0], (*place)[1], 0}));
        drawing.note = hiddenNote(*this);
    } else {
        bool isSample = false;
        if (camera.is3d()) {
            const SolidMarks points(*this, snapshot, rendering);
            points.draw(drawing);
            drawCentroids(drawing, *this, labels, &points.depths());
            drawCutPlane(drawing, *this);
            isSample = points.isSample();
        } else {
            const PointMarks points(*this, rendering.get());
            points.draw(drawing, labels, rendering);
            drawCentroids(drawing, *this, labels, nullptr);
            isSample = points.isSample();
        }
        if (const std::int64_t point = chosenRow ? arrangement.placement->point(*chosenRow) : -1;
            point >= 0)
            markRow(drawing, camera.toScreen(arrangement.placement->at(point)));
        drawing.note = omissions(*this, *arrangement.placement, isSample);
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
    Picture whole = *this;
    whole.mayUseCard = false;
    const RenderRequest request = whole.renderRequest();
    return whole.draw(request.moment.snapshot(monitor),
                      needsRendering()
                          ? std::make_shared<const Rendering>(raster.draw(request, monitor))
                          : nullptr);
}

std::optional<std::int64_t>
Picture::rowAt(QPointF position, const std::shared_ptr<const Snapshot>& snapshot,
               const std::shared_ptr<const Rendering>& rendering) const {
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
        const std::int64_t point =
            camera.is3d() ? SolidMarks(*this, snapshot, rendering).pointAt(position)
                          : PointMarks(*this, rendering.get()).pointAt(position, snapshot->labels);
        row = point < 0 ? -1 : arrangement.placement->row(point);
    }
    if (row < 0 || (!snapshot->labels.empty() && paint.hides(snapshot->labels[row])))
        return std::nullopt;
    return row;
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
