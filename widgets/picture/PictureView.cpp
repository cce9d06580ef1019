#include "widgets/picture/PictureView.h"

#include "widgets/Theme.h"
#include "widgets/picture/CutPlane.h"
#include "widgets/picture/Marks.h"

#include <QEvent>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

Box boxOf(const Arrangement& arrangement) {
    Box box = arrangement.placement ? arrangement.placement->box : Box();
    for (int axis = 0; arrangement.grid && axis < 2; ++axis)
        std::tie(box.low[axis], box.high[axis]) = arrangement.grid->extent(axis);
    return box;
}

} // namespace

PictureView::PictureView() {
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(320, 200);
    setAccessibleName(tr("Picture of the clusters"));
    setMouseTracking(true);
    m_picture.mayUseCard = haveGraphicsCard();
    m_pause.setSingleShot(true);
    m_pause.setInterval(140);
    connect(&m_pause, &QTimer::timeout, this, &PictureView::askForRendering);
    m_flowing.setStartValue(0.0);
    m_flowing.setEndValue(1.0);
    m_flowing.setDuration(500);
    m_flowing.setEasingCurve(QEasingCurve::OutQuad);
    connect(&m_flowing, &QVariantAnimation::valueChanged, this, [this](const QVariant& share) {
        m_picture.flowShare = share.toDouble();
        redraw();
    });
    connect(&m_flowing, &QVariantAnimation::finished, this, [this] {
        m_picture.flow.reset();
        refresh();
    });
    takeLook();
    setTool(Tool::Navigate);
}

bool PictureView::isComplete() const {
    return !m_picture.flow && (!m_picture.needsRendering() || !isVisible() ||
                               (m_rendering && m_rendering->request == m_picture.renderRequest()));
}

void PictureView::arrange(Arrangement arrangement, std::int64_t rows) {
    m_picture.rows = rows;
    take(std::move(arrangement));
    setTool(m_tool == Tool::Seeds ? Tool::Navigate : m_tool);
    emit arranged();
}

void PictureView::flowTo(std::shared_ptr<const Placement> placement) {
    Camera unmoved = camera();
    unmoved.reset();
    const Camera::Pose pose = camera().pose();
    const bool keepsPose = m_picture.scales().isMap && pose != unmoved.pose();
    const auto from =
        std::make_shared<const std::vector<QPointF>>(presentPlaces(m_picture, *placement));
    take({std::move(placement)});
    if (keepsPose)
        m_picture.camera.setPose(pose);
    if (isVisible()) {
        m_picture.flow = from;
        m_picture.flowShare = 0;
        m_flowing.start();
    }
    refresh();
    emit arranged();
}

void PictureView::take(Arrangement arrangement) {
    m_flowing.stop();
    m_picture.flow.reset();
    m_picture.arrangement = std::move(arrangement);
    m_picture.plane = 0;
    m_picture.paths = {};
    m_picture.camera.setBox(boxOf(m_picture.arrangement), m_picture.scales().keepsShape);
    m_rendering.reset();
    m_wanted = {};
    emit renderingUnwanted(true);
}

void PictureView::setPlane(std::int64_t plane) {
    m_picture.plane = plane;
    changeLook();
}

void PictureView::showIteration(const Moment& moment, std::shared_ptr<const Snapshot> snapshot) {
    const bool isNewRun = !moment.isSameRun(m_picture.moment);
    if (isNewRun)
        m_picture.paths = {};
    m_picture.moment = moment;
    m_snapshot = std::move(snapshot);
    if (isNewRun && m_picture.paint.hidden)
        showAllClusters();
    refresh();
}

void PictureView::setGlide(double share) {
    m_picture.glide = share;
    if (m_picture.arrangement.placement)
        redraw();
}

void PictureView::setSeedsChosen(std::optional<int> count) {
    m_picture.seedsChosen = count;
    refresh();
}

void PictureView::setImageLook(std::shared_ptr<const ImageLook> look) {
    m_picture.imageLook = std::move(look);
    changeLook();
}

void PictureView::setMarkScale(double scale) {
    m_picture.markScale = scale;
    m_picture.paint.dotScale = scale;
    refresh();
}

void PictureView::setPaths(const CentroidPaths& paths) {
    m_picture.paths = paths;
    // A mean lies among its rows, but a given seed, or a centroid on the cosine's circle, need not.
    bool isWider = false;
    m_fittedIterations = std::min(m_fittedIterations, paths.iterations());
    while (m_fittedIterations < paths.iterations())
        isWider |= m_picture.camera.takeIn(paths.at(++m_fittedIterations));
    if (isWider)
        changeLook();
    redraw();
}

void PictureView::setRendering(std::shared_ptr<const Rendering> rendering) {
    m_rendering = std::move(rendering);
    redraw();
}

void PictureView::setKey(const ClusterKey& key) {
    m_key = key;
    m_picture.names = key.names;
    // Two words leave room for the next cluster's.
    for (const auto& [cluster, words] : key.keywords)
        m_picture.names.emplace(cluster, words.substr(0, words.find(", ", words.find(", ") + 1)));
    m_picture.paint.palette = key.palette;
    refresh();
}

void PictureView::setColouring(std::shared_ptr<const Colouring> colouring) {
    m_picture.paint.setColouring(std::move(colouring));
    refresh();
}

void PictureView::chooseCluster(std::optional<int> cluster) {
    m_picture.paint.chosen = cluster;
    refresh();
    emit chosenChanged();
}

void PictureView::setSelection(std::shared_ptr<const RowMask> selection) {
    m_picture.paint.selection = std::move(selection);
    if (m_drag != Drag::Lasso)
        m_outline.clear();
    refresh();
}

void PictureView::chooseRow(std::optional<std::int64_t> row) {
    m_picture.chosenRow = row;
    redraw();
}

void PictureView::hideCluster(int cluster) {
    std::vector<bool> hidden =
        m_picture.paint.hidden ? *m_picture.paint.hidden : std::vector<bool>();
    hidden.resize(std::max<std::size_t>(hidden.size(), cluster + 1));
    hidden[cluster] = true;
    setHidden(std::move(hidden));
}

void PictureView::showOnlyCluster(int cluster) {
    std::vector<bool> hidden(std::max(m_snapshot->k(), cluster + 1), true);
    hidden[cluster] = false;
    setHidden(std::move(hidden));
}

void PictureView::showAllClusters() {
    setHidden({});
}

void PictureView::setHidden(std::vector<bool> clusters) {
    m_picture.paint.hidden = std::ranges::count(clusters, true) > 0
                                 ? std::make_shared<const std::vector<bool>>(std::move(clusters))
                                 : nullptr;
    changeLook();
}

void PictureView::set3d(bool is3d) {
    m_picture.camera.set3d(is3d);
    changeLook();
}

void PictureView::setCut(bool isCut) {
    m_picture.camera.setCut(isCut ? std::optional(cutFacing(camera())) : std::nullopt);
    changeLook();
}

void PictureView::setUsesCard(bool usesCard) {
    m_picture.mayUseCard = usesCard;
    refresh();
}

void PictureView::setShown(bool Picture::* mark, bool isShown) {
    m_picture.*mark = isShown;
    changeLook();
}

void PictureView::resetView() {
    m_picture.camera.reset();
    changeLook();
}

void PictureView::zoom(double factor) {
    m_picture.camera.zoom(factor, camera().viewport().center());
    changeLook(true);
}

void PictureView::setPose(const Camera::Pose& pose) {
    m_picture.camera.setPose(pose);
    changeLook();
}

void PictureView::follow(const PictureView& other) {
    const ScreenMap before = camera().map();
    const QRectF viewport = camera().viewport();
    m_picture.camera = other.camera();
    m_picture.camera.setViewport(viewport);
    m_picture.plane = other.m_picture.plane;
    m_picture.imageLook = other.m_picture.imageLook;
    for (const auto mark : {&Picture::showsCentroids, &Picture::showsTrails, &Picture::showsMoves,
                            &Picture::showsBorders, &Picture::hasEqualAxes, &Picture::isWeighted})
        m_picture.*mark = other.m_picture.*mark;
    refresh(isVisible() && m_rendering && camera().map() != before);
}

void PictureView::setTool(Tool tool) {
    const auto& placement = m_picture.arrangement.placement;
    m_tool = tool;
    m_drag = Drag::None;
    m_outline.clear();
    m_sketch.reset();
    m_picture.seeds.reset();
    m_picture.trial.reset();
    m_ofTrial.reset();
    if (tool == Tool::Seeds && m_picture.paint.hidden)
        showAllClusters();
    if (tool == Tool::Seeds && placement && placement->projection) {
        m_sketch.emplace(*placement->projection, shownCentroids());
        if (!placement->projectsCentroids())
            m_sketch->showAt(centroidPlaces(m_picture));
    }
    showCursor({NAN, NAN});
    showSeeds();
    refresh();
}

void PictureView::showTrial(const Moment& trial) {
    if (!m_sketch)
        return;
    m_picture.trial = trial;
    m_ofTrial = trial.snapshot(Monitor());
    refresh();
}

std::vector<double> PictureView::shownCentroids() const {
    if (m_snapshot->k() > CentroidPaths::mostCentroids)
        return {};
    const Moment& moment = m_picture.moment;
    const History& history = moment.history();
    const int next = moment.position() + 1;
    if (m_picture.glide == 0 || !history.canStep() || next > history.iterations())
        return m_snapshot->centroids.toDoubles();
    // On a half-step, the centroids are already those of the next position.
    const int pass = moment.passAt(next);
    return pass > 0 ? history.passCentroids(pass).toDoubles()
                    : centroidsAt(history, next).toDoubles();
}

Drawing PictureView::draw() const {
    Drawing shown = m_picture.draw(shownSnapshot(), m_rendering);
    Lines outline{1.5, m_picture.colours->accent};
    for (qsizetype corner = 0; corner < m_outline.size(); ++corner)
        outline.lines.emplace_back(m_outline[corner], m_outline[(corner + 1) % m_outline.size()]);
    shown.layers.emplace_back(std::move(outline));
    return shown;
}

bool PictureView::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::Resize:
    case QEvent::Show:
    case QEvent::PaletteChange:
    case QEvent::FontChange:
    case QEvent::DevicePixelRatioChange:
        takeLook();
        refresh(event->type() == QEvent::Resize && m_rendering);
        break;
    default:
        break;
    }
    return Canvas::event(event);
}

void PictureView::takeLook() {
    static_cast<Sheet&>(m_picture) = sheet();
    m_picture.pixelRatio = devicePixelRatio();
    RowPaint& paint = m_picture.paint;
    paint.paper = theme::now().paper.rgb();
    paint.ink = theme::now().ink.rgb();
    paint.setColouring(paint.colouring());
}

void PictureView::refresh(bool moving) {
    const RenderRequest before = m_picture.renderRequest();
    m_picture.layOut();
    if (moving) {
        m_wanted = {};
        emit renderingUnwanted(false);
        m_pause.start();
    } else if (!m_pause.isActive()) {
        askForRendering();
    }
    // An image is about to be replaced, and drawing it once more would only hold that up.
    const bool showsImage = !m_picture.isResident() && m_rendering && m_rendering->isImage() &&
                            m_rendering->request.view == before.view &&
                            before.view == m_picture.renderRequest().view;
    if (!showsImage || isComplete())
        redraw();
}

void PictureView::changeLook(bool moving) {
    refresh(moving);
    emit lookChanged();
}

void PictureView::askForRendering() {
    m_pause.stop();
    if (!m_picture.needsRendering() || !isVisible() || m_picture.flow)
        return;
    if (const RenderRequest request = m_picture.renderRequest();
        std::exchange(m_wanted, request) != request)
        emit renderingWanted(request);
}

} // namespace lloydscope
