#pragma once

#include "core/raster/Geometry.h"

#include <QPointF>
#include <QRectF>

#include <array>
#include <span>

namespace lloydscope {

/// A view of a box: flat along the third axis, or turning about it in perspective. Zooming narrows
/// the view, and the eye stays outside the box. Screen positions are Qt's logical pixels.
class Camera {
public:
    /// Both start over with the whole box in view. All axes have one scale, so that distances look
    /// as k-means sees them; but a flat view stretches a box that need not keep its shape.
    void setBox(const Box& box, bool keepsShape = true);
    void set3d(bool is3d);
    void reset();
    /// Whether a flat view also stretches a box that would leave most of the viewport blank.
    void setFills(bool fills) { m_fills = fills; }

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

    /// Only a 3-D view has one, and it goes with the box.
    void setCut(std::optional<Cut> cut) { m_cut = m_is3d ? cut : std::nullopt; }
    const std::optional<Cut>& cut() const { return m_cut; }

    const Box& box() const { return m_box; }
    bool is3d() const { return m_is3d; }
    double zoom() const { return m_zoom; }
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
    /// The same at the depth of another point.
    Vector3 fromScreen(QPointF position, const Vector3& level) const;

private:
    struct Basis {
        Vector3 right{1, 0, 0};
        Vector3 up{0, 1, 0};
        Vector3 towardViewer{0, 0, 1};
    };
    /// `angles` are azimuth and elevation in degrees.
    Basis basisAt(QPointF angles) const;

    double eyeDistance() const;
    /// What the box covers in the first view, from its centre and in its own units.
    QRectF firstShadow() const;
    QPointF placeOfFocus() const;

    Box m_box;
    std::optional<Cut> m_cut;
    bool m_keepsShape = true;
    bool m_fills = false;
    bool m_is3d = false;
    QRectF m_viewport{0, 0, 1, 1};
    Vector3 m_focus{};
    double m_zoom = 1;
    QPointF m_angles;
    Basis m_basis;
};

} // namespace lloydscope
