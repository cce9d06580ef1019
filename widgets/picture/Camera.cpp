#include "widgets/picture/Camera.h"

#include <QPolygonF>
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

} // namespace

void Camera::setBox(const Box& box, bool keepsShape) {
    m_box = box;
    m_keepsShape = keepsShape;
    m_cut.reset();
    reset();
}

void Camera::set3d(bool is3d) {
    m_is3d = is3d;
    m_cut.reset();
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
            const double air = 0.04 * before.side(axis);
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
    m_focus = fromScreen(placeOfFocus() - pixels);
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

QRectF Camera::firstShadow() const {
    const Basis first = basisAt(firstAngles);
    QPolygonF corners;
    for (int corner = 0; corner < 8; ++corner) {
        Vector3 offset{};
        for (int axis = 0; axis < 3; ++axis)
            offset[axis] = m_box.side(axis) * ((corner >> axis & 1) - 0.5);
        const double distance = m_is3d ? 1 - dot(offset, first.towardViewer) / eyeDistance() : 1;
        corners << QPointF(dot(offset, first.right), -dot(offset, first.up)) / distance;
    }
    return corners.boundingRect();
}

double Camera::pixelsPerUnit() const {
    // Fitted to the first view, so that the picture does not breathe while it turns.
    const QRectF shadow = firstShadow();
    return m_zoom * std::min(std::max(m_viewport.width(), 1.0) / (shadow.width() * stretch()),
                             std::max(m_viewport.height(), 1.0) / shadow.height());
}

QPointF Camera::placeOfFocus() const {
    // In perspective, the near side of the box takes more room than the far one.
    return m_viewport.center() -
           (m_is3d ? firstShadow().center() * pixelsPerUnit() / m_zoom : QPointF());
}

double Camera::stretch() const {
    if (m_is3d || m_viewport.isEmpty())
        return 1;
    const double filling = m_viewport.width() / m_viewport.height() * m_box.side(1) / m_box.side(0);
    return !m_keepsShape || (m_fills && (filling >= 2 || filling <= 0.5)) ? filling : 1;
}

ScreenMap Camera::map(double pixelRatio) const {
    const QPointF centre = placeOfFocus() * pixelRatio;
    ScreenMap toPixels{m_focus, {centre.x(), centre.y()}};
    const double scale = pixelsPerUnit() * pixelRatio;
    for (int axis = 0; axis < 3; ++axis) {
        toPixels.rightward[axis] = scale * stretch() * m_basis.right[axis];
        toPixels.downward[axis] = -scale * m_basis.up[axis];
        toPixels.eyeward[axis] = m_is3d ? m_basis.towardViewer[axis] / eyeDistance() : 0;
    }
    toPixels.cut = m_cut;
    return toPixels;
}

QPointF Camera::toScreen(const Vector3& point) const {
    const auto [x, y] = map().apply(point);
    return {x, y};
}

Vector3 Camera::fromScreen(QPointF position) const {
    const QPointF offset = (position - placeOfFocus()) / pixelsPerUnit();
    const double across = offset.x() / stretch();
    Vector3 point = m_focus;
    for (int axis = 0; axis < 3; ++axis)
        point[axis] += across * m_basis.right[axis] - offset.y() * m_basis.up[axis];
    return point;
}

Vector3 Camera::fromScreen(QPointF position, const Vector3& level) const {
    const QPointF centre = placeOfFocus();
    Vector3 point = fromScreen(centre + (position - centre) / map().magnification(level));
    const double nearness = dot(minus(level, m_focus), m_basis.towardViewer);
    for (int axis = 0; axis < 3; ++axis)
        point[axis] += nearness * m_basis.towardViewer[axis];
    return point;
}

double Camera::eyeDistance() const {
    // The box then takes about 25 degrees of the view.
    return 2.2 * magnitude(minus(m_box.high, m_box.low));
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
