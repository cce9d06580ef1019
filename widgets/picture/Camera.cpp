#include "widgets/picture/Camera.h"

#include <QtMath>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

constexpr QPointF firstAngles(20, 48);
constexpr double degreesPerPixel = 0.4;
constexpr double leastZoom = 0.2;
/// Further in, float64 could not tell the pixels apart.
constexpr double mostZoom = 1e11;

/// The length of the box's shadow on a direction.
double extentAlong(const Box& box, const Vector3& direction) {
    double extent = 0;
    for (int axis = 0; axis < 3; ++axis)
        extent += box.side(axis) * std::abs(direction[axis]);
    return extent;
}

} // namespace

void Camera::setBox(const Box& box, bool keepsShape) {
    m_box = box;
    m_keepsShape = keepsShape;
    reset();
}

void Camera::set3d(bool is3d) {
    m_is3d = is3d;
    reset();
}

void Camera::reset() {
    m_focus = m_box.centre();
    m_zoom = 1;
    m_angles = firstAngles;
    m_basis = basisAt(m_angles);
}

bool Camera::takeIn(std::span<const Vector3> points) {
    const Box before = m_box;
    for (const Vector3& point : points) {
        for (int axis = 0; axis < 3; ++axis) {
            const double air = 0.04 * (m_keepsShape ? before.longestSide() : before.side(axis));
            if (point[axis] < before.low[axis] + air / 2)
                m_box.low[axis] = std::min(m_box.low[axis], point[axis] - air);
            if (point[axis] > before.high[axis] - air / 2)
                m_box.high[axis] = std::max(m_box.high[axis], point[axis] + air);
        }
    }
    if (m_focus == before.centre())
        m_focus = m_box.centre();
    return m_box.low != before.low || m_box.high != before.high;
}

Camera::Pose Camera::pose() const {
    return {m_focus[0], m_focus[1], m_focus[2], m_zoom, m_angles.x(), m_angles.y()};
}

void Camera::setPose(const Pose& pose) {
    m_focus = {pose[0], pose[1], pose[2]};
    m_zoom = std::clamp(pose[3], leastZoom, mostZoom);
    m_angles = {pose[4], pose[5]};
    turn({});
}

void Camera::pan(QPointF pixels) {
    m_focus = fromScreen(m_viewport.center() - pixels);
}

void Camera::turn(QPointF pixels) {
    m_angles = {m_angles.x() - pixels.x() * degreesPerPixel,
                std::clamp(m_angles.y() + pixels.y() * degreesPerPixel, -90.0, 90.0)};
    m_basis = basisAt(m_angles);
}

void Camera::zoom(double factor, QPointF anchor) {
    const Vector3 held = fromScreen(anchor);
    m_zoom = std::clamp(m_zoom * factor, leastZoom, mostZoom);
    pan(anchor - toScreen(held));
}

double Camera::pixelsPerUnit() const {
    // Fitted to the first view, so that the picture does not breathe while it turns.
    const Basis first = basisAt(firstAngles);
    const double width = extentAlong(m_box, first.right) * stretch();
    return m_zoom * std::min(std::max(m_viewport.width(), 1.0) / width,
                             std::max(m_viewport.height(), 1.0) / extentAlong(m_box, first.up));
}

double Camera::stretch() const {
    if (m_keepsShape || m_is3d || m_viewport.isEmpty())
        return 1;
    return m_viewport.width() / m_viewport.height() * m_box.side(1) / m_box.side(0);
}

ScreenMap Camera::map(double pixelRatio) const {
    const QPointF centre = m_viewport.center() * pixelRatio;
    ScreenMap toPixels{m_focus, {centre.x(), centre.y()}};
    const double scale = pixelsPerUnit() * pixelRatio;
    for (int axis = 0; axis < 3; ++axis) {
        toPixels.rightward[axis] = scale * stretch() * m_basis.right[axis];
        toPixels.downward[axis] = -scale * m_basis.up[axis];
    }
    return toPixels;
}

QPointF Camera::toScreen(const Vector3& point) const {
    const auto [x, y] = map().apply(point);
    return {x, y};
}

Vector3 Camera::fromScreen(QPointF position) const {
    const QPointF offset = (position - m_viewport.center()) / pixelsPerUnit();
    const double across = offset.x() / stretch();
    Vector3 point = m_focus;
    for (int axis = 0; axis < 3; ++axis)
        point[axis] += across * m_basis.right[axis] - offset.y() * m_basis.up[axis];
    return point;
}

double Camera::nearness(const Vector3& point) const {
    return m_is3d ? dot(point, m_basis.towardViewer) : 0;
}

Camera::Basis Camera::basisAt(QPointF angles) const {
    if (!m_is3d)
        return {};
    const double sinA = std::sin(qDegreesToRadians(angles.x()));
    const double cosA = std::cos(qDegreesToRadians(angles.x()));
    const double sinE = std::sin(qDegreesToRadians(angles.y()));
    const double cosE = std::cos(qDegreesToRadians(angles.y()));
    return {{cosA, sinA, 0}, {-sinA * sinE, cosA * sinE, cosE}, {sinA * cosE, -cosA * cosE, sinE}};
}

} // namespace lloydscope
