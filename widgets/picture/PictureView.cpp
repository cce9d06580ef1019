#include "widgets/picture/PictureView.h"

#include "core/analysis/ProjectRows.h"
#include "core/data/Text.h"
#include "widgets/picture/Axes.h"
#include "widgets/picture/GridImage.h"
#include "widgets/picture/Legend.h"
#include "widgets/picture/Strip.h"
#include "widgets/picture/UppermostDots.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

using DotLayer = Scene::DotLayer;

double pointDiameter(std::int64_t points) {
    return std::clamp(36 / std::pow(double(std::max<std::int64_t>(points, 1)), 0.225), 1.5, 10.0);
}

AxisScales scalesOf(const Projection& projection) {
    AxisScales scales;
    scales.dimensions = projection.dimensions;
    for (int axis = 0; axis < 3; ++axis)
        scales.axes[axis] = {projection.axisNames[axis], projection.origin[axis]};
    return scales;
}

Box boxOf(const PixelGrid& grid) {
    Box box;
    for (int axis = 0; axis < 2; ++axis)
        std::tie(box.low[axis], box.high[axis]) = grid.extent(axis);
    return box;
}

} // namespace

PictureView::PictureView() : m_legend(new Legend(this)) {
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::OpenHandCursor);
    setMinimumSize(320, 200);
    setAccessibleName(tr("Picture of the clusters"));
    m_pause.setSingleShot(true);
    m_pause.setInterval(350);
    connect(&m_pause, &QTimer::timeout, this, [this] {
        if (!m_live)
            settle();
    });
}

void PictureView::setCloud(std::shared_ptr<const PointCloud> cloud, std::int64_t rows) {
    m_rows = rows;
    if (cloud && cloud->projection.dimensions == 1)
        cloud = std::make_shared<PointCloud>(spreadIntoStrip(*cloud));
    m_cloud = cloud ? std::move(cloud) : std::make_shared<PointCloud>();
    m_paint.setColouring(nullptr);
    arrange({}, {}, {});
}

void PictureView::arrange(Arrangement arrangement, const History& history,
                          const Snapshot& snapshot) {
    m_arrangement = std::move(arrangement);
    m_plane = 0;
    m_centroids = {};
    takeArrangement();
    showIteration(history, snapshot);
}

void PictureView::setPlane(std::int64_t plane) {
    m_plane = plane;
    draw();
}

void PictureView::setColouring(std::shared_ptr<const Colouring> colouring) {
    m_paint.setColouring(std::move(colouring));
    restyle();
}

void PictureView::forgetRun() {
    m_centroids = {};
    showIteration({}, {});
}

void PictureView::showIteration(const History& history, const Snapshot& snapshot) {
    m_paint.setK(snapshot.k());
    std::span<const Move> moves;
    if (snapshot.iteration > 0)
        moves = history.step(snapshot.iteration).moves;
    m_all.assign(snapshot.labels, moves);
    m_sample.assign(snapshot.labels, moves);

    if (m_arrangement.grid)
        m_gridLabels = snapshot.labels;
    else if (m_arrangement.placement)
        m_centroids.place(history, snapshot, m_arrangement.placement);
    else
        m_centroids.place(history, snapshot, m_cloud->projection);
    restyle();
}

void PictureView::setLive(bool live) {
    m_live = live;
    if (!live && m_inMotion)
        m_pause.start();
}

void PictureView::chooseCluster(std::optional<int> cluster) {
    m_paint.choose(cluster);
    restyle();
}

void PictureView::set3d(bool is3d) {
    m_camera.set3d(is3d);
    resetView();
}

void PictureView::setTrailsShown(bool shown) {
    m_trailsShown = shown;
    restyle();
}

void PictureView::setMovesShown(bool shown) {
    m_movesShown = shown;
    restyle();
}

void PictureView::resetView() {
    m_camera.reset();
    startMotion();
}

void PictureView::zoom(double factor) {
    m_camera.zoom(factor, m_camera.viewport().center());
    startMotion();
}

void PictureView::settle() {
    m_pause.stop();
    const bool changes = showsSample();
    m_inMotion = false;
    if (changes) {
        paintPoints();
        draw();
    }
}

bool PictureView::event(QEvent* event) {
    if (event->type() == QEvent::DevicePixelRatioChange)
        startMotion();
    return QWidget::event(event);
}

void PictureView::resizeEvent(QResizeEvent*) {
    startMotion();
}

void PictureView::mousePressEvent(QMouseEvent* event) {
    m_dragPosition = event->position();
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() == Qt::NoButton)
        return;
    const QPointF shift = event->position() - std::exchange(m_dragPosition, event->position());
    if (m_camera.is3d() && event->buttons() == Qt::LeftButton &&
        !event->modifiers().testFlag(Qt::ShiftModifier))
        m_camera.turn(shift);
    else
        m_camera.pan(shift);
    startMotion();
}

void PictureView::mouseDoubleClickEvent(QMouseEvent*) {
    resetView();
}

void PictureView::wheelEvent(QWheelEvent* event) {
    m_camera.zoom(std::pow(1.2, event->angleDelta().y() / 120.0), event->position());
    startMotion();
}

void PictureView::takeArrangement() {
    const auto& [placement, grid] = m_arrangement;
    if (grid) {
        m_scales = grid->scales();
        m_all = PointMarks();
    } else if (placement) {
        m_scales = placement->scales;
        m_all = PointMarks({placement, &placement->cloud});
    } else {
        m_scales = scalesOf(m_cloud->projection);
        m_all = PointMarks(m_cloud);
    }
    m_gridLabels = std::vector<std::int32_t>();
    const PointCloud& all = m_all.cloud();
    m_sample = all.size() > sampleBudget
                   ? PointMarks(std::make_shared<PointCloud>(samplePoints(all, sampleBudget)))
                   : PointMarks();
    m_camera.setBox(grid ? boxOf(*grid) : Box::around(all.coordinates), m_scales.keepsShape);
    m_scene.setBox(m_camera.box());
}

void PictureView::startMotion() {
    const bool showedSample = showsSample();
    m_inMotion = true;
    m_pause.start();
    if (showsSample() != showedSample)
        paintPoints();
    draw();
}

void PictureView::restyle() {
    m_inMotion = true;
    m_pause.start();
    m_legend->describe(m_paint, m_arrangement.grid != nullptr);
    layOut();
    paintPoints();
    m_centroids.paint(m_scene, m_paint, m_camera.box(), m_trailsShown);
    draw();
}

void PictureView::paintPoints() {
    const PointMarks& points = shownPoints();
    // Only a cloud beyond the budget is painted afresh for every view.
    const bool isLarge = points.cloud().size() > sampleBudget;
    const auto paint = [&](DotLayer layer, std::span<const float> coordinates,
                           std::span<const QRgb> colours, const Scene::DotSize& dotSize) {
        if (isLarge && !colours.empty()) {
            const Dots dots =
                uppermostDots(coordinates, colours, m_camera, size(), devicePixelRatio());
            m_scene.setDots(layer, dots.coordinates, dots.colours, dotSize);
        } else {
            m_scene.setDots(layer, coordinates, colours, dotSize);
        }
    };

    const double diameter = pointDiameter(points.cloud().size());
    paint(DotLayer::Points, points.cloud().coordinates, points.colours(m_paint), {diameter});
    const Dots chosen = points.chosen(m_paint);
    paint(DotLayer::Chosen, chosen.coordinates, chosen.colours, {diameter});
    const Dots moved = m_movesShown ? points.moved(m_paint) : Dots();
    const double rim = std::clamp(diameter / 5, 0.8, 1.6);
    paint(DotLayer::Moved, moved.coordinates, moved.colours, {diameter + 2 * rim + 0.5, rim});
}

QString PictureView::omissions() const {
    const auto count = [](std::int64_t number) {
        return QString::fromStdString(formatCount(number));
    };
    if (m_arrangement.grid)
        return {};
    QStringList notes;
    const std::int64_t gaps = m_arrangement.placement ? m_arrangement.placement->rowsWithGaps : 0;
    if (const std::int64_t points = shownPoints().cloud().size(); points < m_rows - gaps)
        notes << tr("Sample of %1 of %2 rows").arg(count(points), count(m_rows - gaps));
    if (gaps > 0)
        notes << tr("Not drawn: %1 with a gap").arg(formatCount(gaps, "row").c_str());
    notes << m_centroids.omission(m_trailsShown);
    notes.removeAll(QString());
    return notes.join(" · ");
}

QRectF PictureView::layOut() {
    const int legendWidth = std::min(m_legend->widthWanted(), width() * 3 / 10);
    const QMargins margins = axisMargins(m_camera.is3d(), QFontMetricsF(font())).toMargins();
    const QRect viewport = rect().marginsRemoved(margins).adjusted(0, 0, -legendWidth, 0);
    m_camera.setViewport(viewport);

    QRectF frame = viewport;
    if (const Box& box = m_camera.box(); m_arrangement.grid) {
        const QRectF image(m_camera.toScreen(box.low), m_camera.toScreen(box.high));
        if (image.intersects(frame))
            frame &= image;
    }
    m_legend->setGeometry(int(frame.right()) + margins.right(), viewport.top(), legendWidth,
                          height() - viewport.top());
    m_legend->setVisible(legendWidth > 0);
    return frame;
}

void PictureView::draw() {
    const QRectF frame = layOut();
    const bool isEmpty = m_scales.dimensions == 0;
    Axes axes = isEmpty ? Axes() : layOutAxes(m_camera, m_scales, frame, QFontMetricsF(font()));
    if (const auto& grid = m_arrangement.grid) {
        m_scene.setGrid({});
        m_scene.setImage(
            gridImage(*grid, m_plane, m_gridLabels, m_paint, m_camera, size(), devicePixelRatio()));
    } else {
        m_scene.setGrid(axes.gridLines);
        m_scene.setImage({});
    }
    m_scene.draw(m_camera);
    m_lettering->setContent({m_camera.is3d() || isEmpty ? QRectF() : frame,
                             std::move(axes.captions), m_centroids.badges(m_camera, m_paint),
                             omissions()});
}

} // namespace lloydscope
