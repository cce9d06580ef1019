#include "widgets/picture/Axes.h"

#include "widgets/Ticks.h"

#include <QLineF>
#include <QObject>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

Vector3 with(Vector3 point, int axis, double value) {
    point[axis] = value;
    return point;
}

class AxisLayout {
public:
    AxisLayout(const Camera& camera, const AxisScales& scales, const QFontMetricsF& font)
        : m_camera(camera), m_scales(scales), m_font(font), m_line(font.height()) {}

    Axes flat(const QRectF& view) {
        const Vector3 low = m_camera.fromScreen(view.bottomLeft());
        const Vector3 high = m_camera.fromScreen(view.topRight());

        for (const Tick& tick : ticks(0, low[0], high[0], view.width())) {
            addLine(with(low, 0, tick.value), with(high, 0, tick.value));
            const double x = m_camera.toScreen(with(low, 0, tick.value)).x();
            if (x + m_font.horizontalAdvance(tick.label) / 2 < view.right() + m_line)
                m_axes.captions.push_back({tick.label, {x, view.bottom() + 0.8 * m_line}});
        }
        addName(0, {view.center().x(), view.bottom() + 2 * m_line}, 0, m_camera.viewport().width());
        if (m_scales.dimensions < 2) {
            m_axes.captions.push_back({QObject::tr("spread out at random"),
                                       {view.left() - m_line, view.center().y()},
                                       -90});
            return m_axes;
        }

        const std::vector<Tick> upward = ticks(1, low[1], high[1], view.height());
        const bool turned = widest(upward) > 2.3 * m_line;
        for (const Tick& tick : upward) {
            addLine(with(low, 1, tick.value), with(high, 1, tick.value));
            const double width = turned ? m_line : m_font.horizontalAdvance(tick.label);
            const double y = m_camera.toScreen(with(low, 1, tick.value)).y();
            m_axes.captions.push_back(
                {tick.label, {view.left() - 6 - width / 2, y}, turned ? -90.0 : 0.0});
        }
        addName(1, {view.left() - 3.2 * m_line, view.center().y()}, -90,
                m_camera.viewport().height());
        return m_axes;
    }

    Axes solid() {
        const Box& box = m_camera.box();
        Vector3 far = box.low;
        Vector3 near = box.high;
        for (int axis = 0; axis < 3; ++axis) {
            if (m_camera.towardViewer()[axis] < 0)
                std::swap(far[axis], near[axis]);
        }
        // The lettered edges lie on the box's outline: two of the floor, and the left upright.
        const Vector3 cornerA = with(far, 0, near[0]);
        const Vector3 cornerB = with(far, 1, near[1]);
        const bool aIsLeft = m_camera.toScreen(cornerA).x() < m_camera.toScreen(cornerB).x();
        const std::array edges{cornerB, cornerA, aIsLeft ? cornerA : cornerB};

        for (int axis = 0; axis < 3; ++axis) {
            const QLineF edge(m_camera.toScreen(with(edges[axis], axis, box.low[axis])),
                              m_camera.toScreen(with(edges[axis], axis, box.high[axis])));
            const std::vector<Tick> marks =
                ticks(axis, box.low[axis], box.high[axis], std::min(edge.length(), 4000.0));
            std::vector<double> levels{box.low[axis], box.high[axis]};
            for (const Tick& tick : marks)
                levels.push_back(tick.value);
            for (const double level : levels) {
                const Vector3 start = with(far, axis, level);
                for (const int across : {(axis + 1) % 3, (axis + 2) % 3})
                    addLine(start, with(start, across, near[across]));
            }
            if (edge.length() > 1.5 * m_line)
                letterEdge(axis, edges[axis], edge, marks);
        }
        return m_axes;
    }

private:
    /// Labelled in the source's units, placed in the cloud's, and far enough apart to be read.
    std::vector<Tick> ticks(int axis, double low, double high, double pixels) const {
        const AxisScale& scale = m_scales.axes[axis];
        const double from = scale.value(low);
        const double to = scale.value(high);
        const auto spaced = [&](double gap) {
            return roundTicks(std::min(from, to), std::max(from, to), std::max(pixels / gap, 2.0),
                              scale.isWhole ? 1 : 0);
        };
        const bool stacked = axis == 2;
        std::vector<Tick> result = spaced((stacked ? 2 : 3.5) * m_line);
        if (const double needed = widest(result) + m_line; !stacked && needed > 3.5 * m_line)
            result = spaced(needed);
        for (Tick& tick : result)
            tick.value = scale.coordinate(tick.value);
        return result;
    }

    double widest(const std::vector<Tick>& marks) const {
        double width = 0;
        for (const Tick& tick : marks)
            width = std::max(width, m_font.horizontalAdvance(tick.label));
        return width;
    }

    void letterEdge(int axis, const Vector3& onEdge, const QLineF& edge,
                    const std::vector<Tick>& marks) {
        QPointF outward = QPointF(edge.dy(), -edge.dx()) / edge.length();
        const QPointF middle = m_camera.toScreen(m_camera.box().centre());
        if (QPointF::dotProduct(outward, edge.center() - middle) < 0)
            outward = -outward;
        const double depth = std::abs(outward.x()) * widest(marks) + std::abs(outward.y()) * m_line;
        for (const Tick& tick : marks) {
            const QPointF foot = m_camera.toScreen(with(onEdge, axis, tick.value));
            m_axes.captions.push_back({tick.label, foot + outward * (6 + depth / 2)});
        }
        const double degrees = axis == 2 ? -90 : std::remainder(-edge.angle(), 180.0);
        addName(axis, edge.center() + outward * (8 + depth + 0.6 * m_line), degrees,
                std::max(edge.length(), 10 * m_line));
    }

    void addName(int axis, QPointF centre, double degrees, double room) {
        const QString name = QString::fromStdString(m_scales.axes[axis].name);
        m_axes.captions.push_back(
            {m_font.elidedText(name, Qt::ElideMiddle, room), centre, degrees, true});
    }

    void addLine(const Vector3& from, const Vector3& to) {
        // In the middle of a pixel, a level or upright line is sharp.
        const auto snapped = [this](const Vector3& end) {
            const QPointF at = m_camera.toScreen(end);
            return m_camera.is3d() ? at
                                   : QPointF(std::floor(at.x()) + 0.5, std::floor(at.y()) + 0.5);
        };
        m_axes.gridLines.emplace_back(snapped(from), snapped(to));
    }

    const Camera& m_camera;
    const AxisScales& m_scales;
    const QFontMetricsF& m_font;
    double m_line;
    Axes m_axes;
};

} // namespace

QMarginsF axisMargins(bool is3d, const QFontMetricsF& font) {
    return (is3d ? QMarginsF(4.5, 1.2, 2.5, 1.8) : QMarginsF(4.2, 1.2, 1.2, 3)) * font.height();
}

Axes layOutAxes(const Camera& camera, const AxisScales& scales, const QRectF& frame,
                const QFontMetricsF& font) {
    AxisLayout layout(camera, scales, font);
    return camera.is3d() ? layout.solid() : layout.flat(frame);
}

} // namespace lloydscope
