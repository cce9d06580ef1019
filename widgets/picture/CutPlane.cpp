#include "widgets/picture/CutPlane.h"

#include <QObject>

#include <algorithm>
#include <array>
#include <cmath>

namespace lloydscope {
namespace {

std::array<Spot, 4> outlineOf(const Camera& camera, const Cut& cut) {
    const Box& box = camera.box();
    const int one = (cut.axis + 1) % 3;
    const int other = (cut.axis + 2) % 3;
    std::array<Spot, 4> corners;
    for (int corner = 0; corner < 4; ++corner) {
        Vector3 point{};
        point[cut.axis] = cut.level;
        point[one] = corner == 1 || corner == 2 ? box.high[one] : box.low[one];
        point[other] = corner >= 2 ? box.high[other] : box.low[other];
        corners[corner] = {camera.toScreen(point), camera.map().depth(point)};
    }
    return corners;
}

double distanceToSegment(QPointF point, QPointF from, QPointF to) {
    const QPointF way = to - from;
    const double share =
        QPointF::dotProduct(point - from, way) / (QPointF::dotProduct(way, way) + 1e-9);
    return QLineF(from + std::clamp(share, 0.0, 1.0) * way, point).length();
}

} // namespace

Cut cutFacing(const Camera& camera) {
    const Vector3& toward = camera.towardViewer();
    const auto axis =
        int(std::ranges::max_element(toward, {}, [](double part) { return std::abs(part); }) -
            toward.begin());
    const double level = camera.map().focus[axis];
    return {axis, std::clamp(level, camera.box().low[axis], camera.box().high[axis]),
            toward[axis] > 0 ? 1 : -1};
}

bool isOnCutPlane(const Camera& camera, QPointF position) {
    const std::optional<Cut>& cut = camera.cut();
    if (!cut)
        return false;
    const std::array corners = outlineOf(camera, *cut);
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
        if (distanceToSegment(position, corners[corner].at, corners[(corner + 1) % 4].at) <= 8)
            return true;
    }
    return false;
}

Cut draggedCut(const Camera& camera, Cut cut, QPointF pixels) {
    QPointF way(camera.right()[cut.axis], -camera.up()[cut.axis]);
    // An axis that points at the viewer has no direction on the screen, so upward pushes it away.
    if (QPointF::dotProduct(way, way) < 0.1)
        way = {0, std::copysign(1.0, camera.towardViewer()[cut.axis])};
    cut.level +=
        QPointF::dotProduct(pixels, way) / QPointF::dotProduct(way, way) / camera.pixelsPerUnit();
    cut.level = std::clamp(cut.level, camera.box().low[cut.axis], camera.box().high[cut.axis]);
    return cut;
}

void drawCutPlane(Drawing& drawing, const Picture& picture) {
    const std::optional<Cut>& cut = picture.camera.cut();
    if (!cut)
        return;
    const std::array corners = outlineOf(picture.camera, *cut);
    const QRectF area(QPointF(), drawing.size);
    Lines outline{1.5 * picture.markScale, drawing.colours->accent};
    Dots handles{{13 * picture.markScale, 0, 2}};
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
        const Spot& next = corners[(corner + 1) % 4];
        outline.add(corners[corner], next, area);
        if (const QPointF middle = (corners[corner].at + next.at) / 2;
            picture.hasHandles && middle.x() >= 0 && area.contains(middle))
            handles.add(middle, drawing.colours->accent.rgb());
    }
    drawing.layers.emplace_back(std::move(outline));
    drawing.layers.emplace_back(std::move(handles));
}

QString cutNote(const Picture& picture) {
    const std::optional<Cut>& cut = picture.camera.cut();
    if (!cut)
        return {};
    const AxisScales scales = picture.scales();
    if (scales.isMap)
        return QObject::tr("Cut open");
    // With as many digits as tell a thousandth of the box apart.
    const AxisScale& scale = scales.axes[cut->axis];
    const double value = scale.value(cut->level);
    const double step = std::abs(scale.unit) * picture.camera.box().side(cut->axis) / 1000;
    const int digits = int(std::clamp(std::log10(std::abs(value) / step) + 1, 1.0, 15.0));
    return QObject::tr("Cut at %1 = %2")
        .arg(QString::fromStdString(scale.name),
             QString::number(std::abs(value) < step ? 0 : value, 'g', digits));
}

} // namespace lloydscope
