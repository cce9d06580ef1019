#include "widgets/picture/CentroidMarks.h"
#include "widgets/picture/PictureView.h"

#include <QApplication>
#include <QMouseEvent>

#include <cmath>
#include <utility>

namespace lloydscope {

void PictureView::mousePressEvent(QMouseEvent* event) {
    m_dragPosition = event->position();
    m_drag = event->button() == Qt::LeftButton ? Drag::Click : Drag::View;
    if (m_sketch)
        pressOnSeeds(*event);
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF position = event->position();
    if (m_drag == Drag::Click) {
        if ((position - m_dragPosition).manhattanLength() < 4)
            return;
        m_drag = m_tool == Tool::Lasso ? Drag::Lasso : Drag::View;
        m_outline = m_tool == Tool::Lasso ? QPolygonF{m_dragPosition} : QPolygonF();
    }
    const QPointF before = std::exchange(m_dragPosition, position);
    if (m_drag == Drag::Lasso) {
        m_outline << position;
        redraw();
    } else if (m_drag == Drag::Seed && m_sketch) {
        Vector3 place = m_sketch->places()[m_draggedSeed];
        for (int axis = 0; axis < 3; ++axis)
            place[axis] += camera().fromScreen(position)[axis] - camera().fromScreen(before)[axis];
        m_sketch->move(m_draggedSeed, place);
        showSeeds();
    } else if (m_drag == Drag::View) {
        if (camera().is3d() && event->buttons() == Qt::LeftButton &&
            !event->modifiers().testFlag(Qt::ShiftModifier))
            m_picture.camera.turn(position - before);
        else
            m_picture.camera.pan(position - before);
        changeLook(true);
    }
}

void PictureView::mouseReleaseEvent(QMouseEvent* event) {
    const Drag drag = std::exchange(m_drag, Drag::None);
    if (drag == Drag::View) {
        askForFrame();
    } else if (drag == Drag::Lasso) {
        std::vector<Vector2> corners;
        for (const QPointF& corner : std::as_const(m_outline))
            corners.push_back({corner.x(), corner.y()});
        emit lassoed(Lasso(corners, camera().map()),
                     event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (drag == Drag::Click && m_sketch) {
        // The new one takes the depth of the row under the pointer, so that it lies among the rows.
        Vector3 place = camera().fromScreen(event->position());
        if (const auto row = m_picture.rowAt(event->position(), m_frame.get())) {
            const Placement& placement = *m_picture.arrangement.placement;
            const Vector3& toward = camera().towardViewer();
            const double depth =
                dot(placement.at(placement.point(*row)), toward) - dot(place, toward);
            for (int axis = 0; axis < 3; ++axis)
                place[axis] += depth * toward[axis];
        }
        m_sketch->add(place);
        showSeeds();
    } else if (drag == Drag::Click) {
        emit rowClicked(m_picture.rowAt(event->position(), m_frame.get()));
    }
}

void PictureView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (m_sketch)
        mousePressEvent(event);
    else
        resetView();
}

void PictureView::wheelEvent(QWheelEvent* event) {
    if (m_drag == Drag::Lasso)
        return;
    m_picture.camera.zoom(std::pow(1.2, event->angleDelta().y() / 120.0), event->position());
    changeLook(true);
}

QString PictureView::toolTipAt(QPoint position) const {
    if (const Legend legend = m_picture.legend(); legend.area().contains(position))
        return legend.toolTipAt(position);
    const auto row = m_picture.rowAt(position, m_frame.get());
    if (!row)
        return {};
    QStringList lines{m_key.rowName(*row)};
    if (!m_snapshot->labels.empty() && m_snapshot->labels[*row] >= 0)
        lines << m_key.title(m_snapshot->labels[*row]);
    if (const auto& colouring = m_picture.paint.colouring();
        colouring && colouring->shades[*row] < colouring->categories.size())
        lines << QString::fromStdString(colouring->title + ": " +
                                        colouring->categories[colouring->shades[*row]]);
    return lines.join('\n');
}

std::optional<int> PictureView::seedAt(QPointF position) const {
    const std::vector<Vector3> places = centroidPlaces(m_picture);
    double least = std::max(centroidSize(places.size()).diameter / 2, 6.0);
    std::optional<int> nearest;
    for (int seed = 0; seed < std::ssize(places); ++seed) {
        if (const double gap = QLineF(camera().toScreen(places[seed]), position).length();
            gap <= least) {
            least = gap;
            nearest = seed;
        }
    }
    return nearest;
}

void PictureView::pressOnSeeds(const QMouseEvent& event) {
    const std::optional<int> seed = seedAt(event.position());
    if (!seed || !m_sketch)
        return;
    m_draggedSeed = *seed;
    m_drag = event.button() == Qt::LeftButton ? Drag::Seed : Drag::None;
    if (event.button() == Qt::RightButton) {
        m_sketch->remove(*seed);
        showSeeds();
    }
}

void PictureView::showSeeds() {
    m_picture.seeds = m_sketch ? std::optional(m_sketch->places()) : std::nullopt;
    emit seedsChanged(m_sketch ? m_sketch->count() : 0);
    redraw();
}

} // namespace lloydscope
