#include "widgets/picture/PictureView.h"

#include "widgets/PlainText.h"
#include "widgets/picture/CentroidMarks.h"

#include <QHelpEvent>
#include <QToolTip>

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
    m_pause.setSingleShot(true);
    m_pause.setInterval(140);
    connect(&m_pause, &QTimer::timeout, this, &PictureView::askForFrame);
    takeLook();
    setTool(Tool::Navigate);
}

bool PictureView::isComplete() const {
    return !m_picture.needsFrame() || !isVisible() ||
           (m_frame && m_frame->request == m_picture.frameRequest());
}

void PictureView::arrange(Arrangement arrangement, std::int64_t rows) {
    m_picture.arrangement = std::move(arrangement);
    m_picture.rows = rows;
    m_picture.plane = 0;
    m_picture.paths = {};
    m_picture.camera.setBox(boxOf(m_picture.arrangement), m_picture.scales().keepsShape);
    m_frame.reset();
    m_wanted = {};
    emit frameUnwanted(true);
    setTool(m_tool == Tool::Seeds ? Tool::Navigate : m_tool);
    emit arranged();
}

void PictureView::setPlane(std::int64_t plane) {
    m_picture.plane = plane;
    changeLook();
}

void PictureView::showIteration(const Moment& moment, std::shared_ptr<const Snapshot> snapshot) {
    if (!moment.isSameRun(m_picture.moment))
        m_picture.paths = {};
    m_picture.moment = moment;
    m_snapshot = std::move(snapshot);
    refresh();
}

void PictureView::setGlide(double share) {
    m_picture.glide = share;
    if (m_picture.arrangement.placement)
        redraw();
}

void PictureView::setPaths(const CentroidPaths& paths) {
    m_picture.paths = paths;
    // A mean lies among its rows, but a given seed, or a centroid on the cosine's circle, need not.
    bool isWider = false;
    m_framedIterations = std::min(m_framedIterations, paths.iterations());
    while (m_framedIterations < paths.iterations())
        isWider |= m_picture.camera.takeIn(paths.at(++m_framedIterations));
    if (isWider)
        changeLook();
    redraw();
}

void PictureView::setFrame(std::shared_ptr<const Frame> frame) {
    m_frame = std::move(frame);
    redraw();
}

void PictureView::setKey(const ClusterKey& key) {
    m_key = key;
    m_picture.names = key.names;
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
}

void PictureView::setSelection(std::shared_ptr<const RowSet> selection) {
    m_picture.paint.selection = std::move(selection);
    if (m_drag != Drag::Lasso)
        m_outline.clear();
    refresh();
}

void PictureView::chooseRow(std::optional<std::int64_t> row) {
    m_picture.chosenRow = row;
    redraw();
}

void PictureView::set3d(bool is3d) {
    m_picture.camera.set3d(is3d);
    changeLook();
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
    for (const auto mark : {&Picture::showsCentroids, &Picture::showsTrails, &Picture::showsMoves,
                            &Picture::showsBorders, &Picture::isWeighted})
        m_picture.*mark = other.m_picture.*mark;
    refresh(isVisible() && m_frame && camera().map() != before);
}

void PictureView::setTool(Tool tool) {
    const auto& placement = m_picture.arrangement.placement;
    m_tool = tool;
    m_drag = Drag::None;
    m_outline.clear();
    m_sketch.reset();
    m_picture.seeds.reset();
    if (tool == Tool::Seeds && placement && placement->projection) {
        m_sketch.emplace(*placement->projection, shownCentroids());
        if (!placement->projectsCentroids())
            m_sketch->showAt(centroidPlaces(m_picture));
    }
    setCursor(tool == Tool::Navigate ? Qt::ArrowCursor : Qt::CrossCursor);
    showSeeds();
    refresh();
}

std::vector<float> PictureView::shownCentroids() const {
    if (m_snapshot->k() > CentroidPaths::mostCentroids)
        return {};
    // On a half-step, the centroids are already those of the next iteration.
    const History& history = m_picture.moment.history();
    const int next = m_snapshot->iteration + 1;
    return m_picture.glide > 0 && history.canStep() && next <= history.iterations()
               ? centroidsAt(history, next)
               : m_snapshot->centroids;
}

Drawing PictureView::draw() const {
    Drawing shown = m_picture.draw(m_snapshot->labels, m_frame);
    Lines outline{1.5, m_picture.colours->accent};
    for (qsizetype corner = 0; corner < m_outline.size(); ++corner)
        outline.lines.emplace_back(m_outline[corner], m_outline[(corner + 1) % m_outline.size()]);
    shown.layers.emplace_back(std::move(outline));
    return shown;
}

bool PictureView::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::ToolTip: {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString tip = toolTipAt(help->pos());
        QToolTip::showText(help->globalPos(), tip.isEmpty() ? tip : plainToolTip(tip), this,
                           QRect(help->pos() - QPoint(3, 3), QSize(7, 7)));
        return true;
    }
    case QEvent::Resize:
    case QEvent::Show:
    case QEvent::PaletteChange:
    case QEvent::FontChange:
    case QEvent::DevicePixelRatioChange:
        takeLook();
        refresh(event->type() == QEvent::Resize && m_frame);
        break;
    default:
        break;
    }
    return Canvas::event(event);
}

void PictureView::takeLook() {
    m_picture.size = size();
    m_picture.pixelRatio = devicePixelRatio();
    m_picture.font = font();
    m_picture.colours = &theme::now();
    RowPaint& paint = m_picture.paint;
    paint.paper = theme::now().paper.rgb();
    paint.ink = theme::now().ink.rgb();
    paint.setColouring(paint.colouring());
}

void PictureView::refresh(bool moving) {
    const FrameRequest before = m_picture.frameRequest();
    m_picture.layOut();
    if (moving) {
        m_wanted = {};
        emit frameUnwanted(false);
        m_pause.start();
    } else if (!m_pause.isActive()) {
        askForFrame();
    }
    // An image is about to be replaced, and drawing it once more would only hold that up.
    const bool showsImage = m_frame && m_frame->isImage() && m_frame->request.view == before.view &&
                            before.view == m_picture.frameRequest().view;
    if (!showsImage || isComplete())
        redraw();
}

void PictureView::changeLook(bool moving) {
    refresh(moving);
    emit lookChanged();
}

void PictureView::askForFrame() {
    m_pause.stop();
    if (!m_picture.needsFrame() || !isVisible())
        return;
    if (const FrameRequest request = m_picture.frameRequest();
        std::exchange(m_wanted, request) != request)
        emit frameWanted(request);
}

} // namespace lloydscope
