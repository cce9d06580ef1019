#include "widgets/Texts.h"
#include "widgets/picture/Badges.h"
#include "widgets/picture/CutPlane.h"
#include "widgets/picture/Marks.h"
#include "widgets/picture/PictureView.h"
#include "widgets/rows/Excerpts.h"

#include <QMouseEvent>

#include <cmath>
#include <utility>

// What the pointer does on a PictureView: drags, clicks, the wheel and tool tips.
namespace lloydscope {

void PictureView::mousePressEvent(QMouseEvent* event) {
    m_dragPosition = event->position();
    m_drag = event->button() == Qt::LeftButton    ? Drag::Click
             : event->button() == Qt::RightButton ? Drag::MenuClick
                                                  : Drag::View;
    if (m_drag == Drag::Click && isOnCutPlane(camera(), event->position()))
        m_drag = Drag::Cut;
    if (m_sketch)
        pressOnSeeds(*event);
}

void PictureView::showCursor(QPointF position) {
    setCursor(isOnCutPlane(camera(), position) ? Qt::SizeAllCursor
              : m_tool == Tool::Navigate       ? Qt::ArrowCursor
                                               : Qt::CrossCursor);
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF position = event->position();
    if (m_drag == Drag::None)
        showCursor(position);
    if (m_drag == Drag::Click || m_drag == Drag::MenuClick) {
        if ((position - m_dragPosition).manhattanLength() < 4)
            return;
        m_drag = m_tool == Tool::Lasso && m_drag == Drag::Click ? Drag::Lasso : Drag::View;
        m_outline = m_drag == Drag::Lasso ? QPolygonF{m_dragPosition} : QPolygonF();
    }
    const QPointF before = std::exchange(m_dragPosition, position);
    if (m_drag == Drag::Lasso) {
        m_outline << position;
        redraw();
    } else if (m_drag == Drag::Seed && m_sketch) {
        const Vector3 place = m_sketch->places()[m_draggedSeed];
        m_sketch->move(m_draggedSeed,
                       camera().fromScreen(camera().toScreen(place) + position - before, place));
        showSeeds();
    } else if (const std::optional<Cut> cut = camera().cut(); cut && m_drag == Drag::Cut) {
        m_picture.camera.setCut(draggedCut(camera(), *cut, position - before));
        changeLook(true);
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
    if (drag == Drag::View || drag == Drag::Cut) {
        askForRendering();
    } else if (drag == Drag::Lasso) {
        std::vector<Vector2> corners;
        for (const QPointF& corner : std::as_const(m_outline))
            corners.push_back({corner.x(), corner.y()});
        Lasso lasso(corners, camera().map());
        lasso.spareHidden(m_picture.paint, m_picture.moment);
        emit lassoed(lasso, event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (drag == Drag::Click && m_sketch) {
        // The new one takes the depth of the row under the pointer, so that it lies among the rows.
        const Placement& placement = *m_picture.arrangement.placement;
        const auto row = rowAt(event->position());
        m_sketch->add(
            row ? camera().fromScreen(event->position(), placement.at(placement.point(*row)))
                : camera().fromScreen(event->position()));
        showSeeds();
    } else if (drag == Drag::Click) {
        emit rowClicked(rowAt(event->position()));
    } else if (drag == Drag::MenuClick && !m_sketch) {
        emit menuWanted(event->pos(), clusterOf(rowAt(event->position())));
    }
}

std::optional<int> PictureView::clusterOf(std::optional<std::int64_t> row) const {
    const std::vector<std::int32_t>& labels = shownSnapshot()->labels;
    if (!row || m_picture.seedsChosen || labels.empty() || labels[*row] < 0)
        return std::nullopt;
    return labels[*row];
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
    const auto row = rowAt(position);
    if (!row)
        return m_picture.scales().isMap ? mapHelp() : QString();
    QStringList lines{m_key.rowName(*row)};
    if (const QString text = m_key.excerpts ? m_key.excerpts->textOf(*row) : "";
        !text.isEmpty() && text != lines[0])
        lines.prepend(text);
    if (const std::optional<int> cluster = clusterOf(row); cluster && !m_picture.trial)
        lines << m_key.title(*cluster);
    if (const auto& colouring = m_picture.paint.colouring();
        colouring && colouring->shades[*row] < colouring->categories.size())
        lines << QString::fromStdString(colouring->title + ": " +
                                        colouring->categories[colouring->shades[*row]]);
    return lines.join('\n');
}

QImage PictureView::toolTipImageAt(QPoint position) const {
    if (m_key.excerpts == nullptr || !m_key.excerpts->columns().image ||
        m_picture.legend().area().contains(position))
        return {};
    const auto row = rowAt(position);
    return row ? m_key.excerpts->thumbnailOf(*row) : QImage();
}

std::optional<int> PictureView::seedAt(QPointF position) const {
    const std::vector<Vector3> places = centroidPlaces(m_picture);
    double least = places.size() <= 64 ? badgeDiameter(m_picture, places.size()) / 2 : 6;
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
