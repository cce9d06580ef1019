#include "widgets/picture/PictureView.h"

#include "core/analysis/ProjectRows.h"
#include "core/data/Text.h"
#include "widgets/ClusterColours.h"
#include "widgets/Theme.h"
#include "widgets/picture/Axes.h"
#include "widgets/picture/UppermostDots.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

using DotLayer = Scene::DotLayer;

// Beyond these, the marks would bury the points, and projecting them would stall the window.
constexpr int mostBadges = 50;
constexpr int mostTrails = 256;
constexpr int mostCentroids = 5000;

double pointDiameter(std::int64_t points) {
    return std::clamp(36 / std::pow(double(std::max<std::int64_t>(points, 1)), 0.225), 1.5, 10.0);
}

QRgb faded(QRgb colour) {
    const auto fade = [](int channel) { return 238 + (channel - 238) / 6; };
    return qRgb(fade(qRed(colour)), fade(qGreen(colour)), fade(qBlue(colour)));
}

} // namespace

PictureView::PictureView() {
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
    m_all = cloud ? PointMarks(std::move(cloud)) : PointMarks();
    const PointCloud& all = m_all.cloud();
    m_sample = all.size() > sampleBudget
                   ? PointMarks(std::make_shared<PointCloud>(samplePoints(all, sampleBudget)))
                   : PointMarks();
    m_camera.setBox(Box::around(all.coordinates));
    m_scene.setBox(m_camera.box());
    forgetRun();
}

void PictureView::forgetRun() {
    m_trails = {};
    m_chosen.reset();
    showIteration({}, {});
}

void PictureView::showIteration(const History& history, const Snapshot& snapshot) {
    m_iteration = snapshot.iteration;
    m_palette.resize(std::min(k(), snapshot.k()));
    while (k() < snapshot.k())
        m_palette.push_back(clusterColour(k()));

    std::span<const Move> moves;
    if (m_iteration > 0)
        moves = history.step(m_iteration).moves;
    m_all.assign(snapshot.labels, moves);
    m_sample.assign(snapshot.labels, moves);

    const Projection& projection = m_all.cloud().projection;
    m_centroids.clear();
    for (int cluster = 0; k() <= mostCentroids && cluster < k(); ++cluster) {
        const auto centroid =
            projection.apply(&snapshot.centroids[cluster * projection.centre.size()]);
        m_centroids.insert(m_centroids.end(), centroid.begin(), centroid.end());
    }
    m_hasTrails = k() <= mostTrails && history.canStep();
    if (m_hasTrails)
        m_trails.extend(history, m_iteration, projection);
    restyle();
}

void PictureView::setLive(bool live) {
    m_live = live;
    if (!live && m_inMotion)
        m_pause.start();
}

void PictureView::chooseCluster(std::optional<int> cluster) {
    m_chosen = cluster && *cluster < k() ? cluster : std::nullopt;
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

std::vector<QRgb> PictureView::shownPalette() const {
    std::vector<QRgb> colours = m_palette;
    if (m_chosen) {
        std::ranges::transform(colours, colours.begin(), faded);
        colours[*m_chosen] = m_palette[*m_chosen];
    }
    return colours;
}

Scene::DotSize PictureView::centroidSize() const {
    if (k() <= mostBadges)
        return {25, 1.6, 1.8};
    return k() <= mostTrails ? Scene::DotSize{12, 1.4, 1.3} : Scene::DotSize{6, 1.2};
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
    paintPoints();
    paintCentroids();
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
    paint(DotLayer::Points, points.cloud().coordinates, points.colours(shownPalette()), {diameter});
    const Dots chosen = m_chosen ? points.members(*m_chosen, m_palette[*m_chosen]) : Dots();
    paint(DotLayer::Chosen, chosen.coordinates, chosen.colours, {diameter});
    const Dots moved = m_movesShown ? points.moved(m_palette, m_chosen) : Dots();
    const double rim = std::clamp(diameter / 5, 0.8, 1.6);
    paint(DotLayer::Moved, moved.coordinates, moved.colours, {diameter + 2 * rim + 0.5, rim});
}

void PictureView::paintCentroids() {
    std::vector<QRgb> colours = shownPalette();
    colours.resize(m_centroids.size() / 3);
    m_scene.setDots(DotLayer::Centroids, m_centroids, colours, centroidSize());

    const std::vector<float> lines =
        m_trailsShown && m_hasTrails ? m_trails.lines(m_iteration, m_chosen) : std::vector<float>();
    m_scene.setLines(Scene::LineLayer::TrailHalos, lines);
    m_scene.setLines(Scene::LineLayer::Trails, lines);
    Dots stops;
    // Stops that lie closer would run together into a thick line.
    const double shortestLeg = m_camera.box().longestSide() / 150;
    for (std::size_t start = 0; k() <= mostBadges && start < lines.size(); start += 6) {
        const float* leg = &lines[start];
        if (std::hypot(leg[3] - leg[0], leg[4] - leg[1], leg[5] - leg[2]) > shortestLeg)
            stops.add(leg, theme::paper.rgb());
    }
    m_scene.setDots(DotLayer::TrailStops, stops.coordinates, stops.colours, {5.5, 1.5});
}

std::vector<Lettering::Badge> PictureView::badges() const {
    if (k() > mostBadges)
        return {};
    std::vector<std::pair<double, Lettering::Badge>> farToNear;
    const std::vector<QRgb> colours = shownPalette();
    for (int cluster = 0; cluster < k(); ++cluster) {
        const float* at = &m_centroids[3 * std::size_t(cluster)];
        const Vector3 centroid{at[0], at[1], at[2]};
        if (std::isfinite(centroid[0] + centroid[1] + centroid[2]))
            farToNear.push_back({m_camera.nearness(centroid),
                                 {cluster, m_camera.toScreen(centroid), inkOn(colours[cluster])}});
    }
    std::ranges::stable_sort(farToNear, {}, [](const auto& entry) { return entry.first; });

    std::vector<Lettering::Badge> uncovered;
    for (auto entry = farToNear.begin(); entry != farToNear.end(); ++entry) {
        const auto covers = [&](const auto& nearer) {
            return QLineF(nearer.second.centre, entry->second.centre).length() <
                   0.7 * centroidSize().diameter;
        };
        if (std::none_of(entry + 1, farToNear.end(), covers))
            uncovered.push_back(entry->second);
    }
    return uncovered;
}

QString PictureView::omissions() const {
    const auto count = [](std::int64_t number) {
        return QString::fromStdString(formatCount(number));
    };
    QStringList notes;
    if (const std::int64_t points = shownPoints().cloud().size(); points < m_rows)
        notes << tr("Sample of %1 of %2 rows").arg(count(points), count(m_rows));
    if (k() > mostCentroids)
        notes << tr("No centroids above K = %1").arg(count(mostCentroids));
    else if (k() > mostTrails && m_trailsShown)
        notes << tr("No trails above K = %1").arg(count(mostTrails));
    return notes.join(" · ");
}

void PictureView::draw() {
    const QFontMetricsF metrics(font());
    m_camera.setViewport(rect().marginsRemoved(axisMargins(m_camera.is3d(), metrics).toMargins()));
    const bool isEmpty = m_all.cloud().size() == 0;
    Axes axes = isEmpty ? Axes() : layOutAxes(m_camera, m_all.cloud().projection, metrics);
    m_scene.setLines(Scene::LineLayer::Grid, axes.gridLines);
    m_scene.draw(m_camera);
    m_lettering->setContent({m_camera.is3d() || isEmpty ? QRectF() : m_camera.viewport(),
                             std::move(axes.captions), badges(), omissions()});
}

} // namespace lloydscope
