#pragma once

#include "widgets/picture/Camera.h"

#include <QColor>

#include <memory>
#include <vector>

class QImage;
class QWidget;

namespace lloydscope {

/// The picture's VTK side: an image and layers of dots and lines, seen through a Camera.
/// Coordinates come three per point and are copied; sizes are logical pixels.
class Scene {
public:
    /// From back to front, with the grid behind all and the trails just behind the centroids.
    enum class DotLayer { Points, Chosen, Moved, TrailStops, Centroids };

    struct DotSize {
        double diameter = 1;
        /// The widths of a dark outline and of a white one around that, both within the diameter.
        double rim = 0;
        double halo = 0;
    };

    /// Draws on a new child of `parent`, which must outlive the scene.
    explicit Scene(QWidget* parent);
    ~Scene();

    /// Sets the scale of all later coordinates: graphics cards are at ease only near 1.
    void setBox(const Box& box);

    /// One colour per point.
    void setDots(DotLayer layer, std::span<const float> coordinates, std::span<const QRgb> colours,
                 const DotSize& size);
    /// Both take two points per line.
    void setGrid(std::span<const float> coordinates);
    void setTrails(std::vector<float> coordinates);
    /// Lies behind everything and covers the parent, whatever the camera. A null image removes it.
    void setImage(const QImage& image);

    /// Covers the parent, and draws when Qt next paints.
    void draw(const Camera& camera);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace lloydscope
