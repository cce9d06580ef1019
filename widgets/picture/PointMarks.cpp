#include "widgets/picture/PointMarks.h"

#include <algorithm>
#include <unordered_map>

namespace lloydscope {
namespace {

/// How far from a point, in logical pixels, the pointer still means it.
constexpr double reach = 7;

QImage imageOf(const std::shared_ptr<const Frame>& frame) {
    using Owner = std::shared_ptr<const Frame>;
    const Viewfinder& view = frame->request.view;
    return {reinterpret_cast<const uchar*>(frame->pixels.data()),
            view.width,
            view.height,
            QImage::Format_ARGB32,
            [](void* owner) { delete static_cast<Owner*>(owner); },
            new Owner(frame)};
}

} // namespace

PointMarks::PointMarks(const Picture& picture, const Frame* frame)
    : m_picture(picture),
      m_placement(*picture.arrangement.placement),
      m_frame(frame && frame->request.view.placement.get() == &m_placement ? frame : nullptr),
      m_isFramed(m_frame && m_frame->request.view == picture.frameRequest().view) {}

void PointMarks::draw(Drawing& drawing, std::span<const std::int32_t> labels,
                      const std::shared_ptr<const Frame>& owner) const {
    const RowPaint& paint = m_picture.paint;
    double diameter =
        dotDiameter(m_isFramed ? m_frame->pointsInView : std::ssize(m_placement.sample));
    if (isImage()) {
        drawing.layers.emplace_back(imageOf(owner));
    } else {
        const std::vector<Dot> shown = dots();
        // A sample is seen only while it moves, and small squares are drawn twice as fast.
        diameter = isSample() && std::ssize(shown) > dotBudget / 2
                       ? 2
                       : std::min(dotDiameter(std::ssize(shown)), 2 * diameter);
        Dots marks{{diameter}};
        for (const bool faded : {true, false}) {
            for (const Dot& dot : shown) {
                const std::int64_t row = m_placement.row(dot.point);
                const int label = labels.empty() ? -1 : labels[row];
                if (paint.isFaded(row, label) == faded)
                    marks.add(dot.centre, paint.shown(row, label));
            }
        }
        drawing.layers.emplace_back(std::move(marks));
    }
    drawing.layers.emplace_back(rings(std::max(diameter, 2.0)));
}

std::int64_t PointMarks::pointAt(QPointF position) const {
    std::int64_t nearest = -1;
    double least = reach;
    const auto offer = [&](std::int64_t point, QPointF centre) {
        if (const double gap = QLineF(centre, position).length(); point >= 0 && gap <= least) {
            nearest = point;
            least = gap;
        }
    };
    if (!isImage()) {
        for (const Dot& dot : dots())
            offer(dot.point, dot.centre);
        return nearest;
    }
    const Viewfinder& view = m_frame->request.view;
    const QRect around = QRectF((position - QPointF(reach, reach)) * view.pixelRatio,
                                QSizeF(2 * reach, 2 * reach) * view.pixelRatio)
                             .toAlignedRect() &
                         QRect(0, 0, view.width, view.height);
    for (int y = around.top(); y <= around.bottom(); ++y) {
        for (int x = around.left(); x <= around.right(); ++x)
            offer((*m_frame->pointAt)[std::size_t(y) * view.width + x],
                  QPointF(x + 0.5, y + 0.5) / view.pixelRatio);
    }
    return nearest;
}

std::vector<PointMarks::Dot> PointMarks::place(std::span<const std::int64_t> points) const {
    const Camera& camera = m_picture.camera;
    const ScreenMap map = camera.map();
    const QRectF area(QPointF(), m_picture.size);
    std::vector<Dot> placed;
    placed.reserve(points.size());
    for (const std::int64_t point : points) {
        const Vector3 at = m_placement.at(point);
        if (const auto [x, y] = map.apply(at); x >= 0 && y >= 0 && area.contains(x, y))
            placed.push_back({point, {x, y}, camera.nearness(at)});
    }
    if (camera.is3d())
        std::ranges::sort(placed, {}, &Dot::nearness);
    return placed;
}

std::vector<PointMarks::Dot> PointMarks::dots() const {
    if (m_isFramed)
        return place(m_frame->points);
    // Zoomed in, few of the fixed sample are in view. The last frame has more from around here.
    if (!m_frame || 2 * m_frame->pointsInView > m_placement.points)
        return place(m_placement.sample);
    std::vector<std::int64_t> points = m_frame->points;
    points.insert(points.end(), m_placement.sample.begin(), m_placement.sample.end());
    return place(points);
}

Dots PointMarks::rings(double diameter) const {
    const double rim = std::clamp(diameter / 5, 0.8, 1.6);
    Dots marks{{diameter + 2 * rim + 0.5, rim}};
    if (!m_picture.showsMoves || isSample() ||
        (m_isFramed && !isImage() && m_frame->request.moment != m_picture.moment))
        return marks;
    const RowPaint& paint = isImage() ? m_frame->request.paint : m_picture.paint;
    std::vector<std::int64_t> points;
    std::unordered_map<std::int64_t, QRgb> colours;
    for (const Move& move : m_isFramed ? m_frame->moves : m_picture.moment.moves()) {
        const std::int64_t point = m_placement.point(move.row);
        if (point >= 0 &&
            !(paint.isFaded(move.row, move.from) && paint.isFaded(move.row, move.to))) {
            points.push_back(point);
            colours[point] = paint.full(move.row, move.to);
        }
    }
    for (const Dot& dot : place(points))
        marks.add(dot.centre, colours[dot.point]);
    return marks;
}

void markRow(Drawing& drawing, QPointF centre) {
    Lines hairs{4, drawing.colours->paper};
    for (const QPointF way : {QPointF(1, 0), QPointF(0, 1), QPointF(-1, 0), QPointF(0, -1)})
        hairs.add(centre + 6 * way, centre + 16 * way, QRectF(QPointF(), drawing.size));
    drawing.layers.emplace_back(hairs);
    drawing.layers.emplace_back(Lines{2, drawing.colours->ink, hairs.lines});
}

} // namespace lloydscope
