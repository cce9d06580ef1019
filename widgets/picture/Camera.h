#pragma once

#include "core/raster/Geometry.h"

#include <QPointF>
#include <QRectF>

#include <array>
#include <span>

namespace lloydscope {

/// A parallel view of a box: flat along the third axis, or turning about it. Screen positions are
/// Qt's logical pixels.
class Camera {
public:
    /// Both start over with the whole box in view. All axes have one scale, so that distances look
    /// as k-means sees them; but a flat view stretches a box that need not keep its shape.
    void setBox(const Box& box, bool keepsShape = true);
    void set3d(bool is3d);
    void reset();

    /// Widens the box to hold these points. A view of the whole box stays one. Returns whether it
    /// had to.
    bool takeIn(std::span<const Vector3> points);

    /// As SavedView::camera.
    using Pose = std::array<double, 6>;
    Pose pose() const;
    void setPose(const Pose& pose);

    /// The part of the widget that the box should fill.
    void setViewport(const QRectF& viewport) { m_viewport = viewport; }

    void pan(QPointF pixels);
    void turn(QPointF pixels);
    /// What is at `anchor` stays there.
    void zoom(double factor, QPointF anchor);

    const Box& box() const { return m_box; }
    bool is3d() const { return m_is3d; }
    const QRectF& viewport() const { return m_viewport; }
    /// Upward. To the right, there are stretch() times as many.
    double pixelsPerUnit() const;
    double stretch() const;
    const Vector3& right() const { return m_basis.right; }
    const Vector3& up() const { return m_basis.up; }
    const Vector3& towardViewer() const { return m_basis.towardViewer; }

    /// To pixels of which `pixelRatio` make a logical one.
    ScreenMap map(double pixelRatio = 1) const;
    QPointF toScreen(const Vector3& point) const;
    /// The point under `position`, at the depth of the view's centre.
    Vector3 fromScreen(QPointF position) const;
    /// Larger for a nearer point; the same for all in a flat view.
    double nearness(const Vector3& point) const;

private:
    struct Basis {
        Vector3 right{1, 0, 0};
        Vector3 up{0, 1, 0};
        Vector3 towardViewer{0, 0, 1};
    };
    /// `angles` are azimuth and elevation in degrees.
    Basis basisAt(QPointF angles) const;

    Box m_box;
    bool m_keepsShape = true;
    bool m_is3d = false;
    QRectF m_viewport{0, 0, 1, 1};
    Vector3 m_focus{};
    double m_zoom = 1;
    QPointF m_angles;
    Basis m_basis;
};

} // namespace lloydscope
