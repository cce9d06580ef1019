#include "widgets/picture/GridImage.h"

#include "widgets/picture/ImageLook.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace lloydscope {
namespace {

/// Gives a matrix row its colour, by the picture's look or else by its paint.
class PixelPaint {
public:
    PixelPaint(const Picture& picture, std::span<const std::int32_t> labels)
        : m_paint(picture.paint),
          m_look(picture.imageLook.get()),
          m_labels(labels),
          m_opacity(m_paint.fadesAny() ? 0.7F : 0.4F) {
        if (m_look && m_look->mode == ImageMode::Centroids && !labels.empty())
            m_centroids = m_look->centroidColours(picture.moment);
    }

    Rgb operator()(std::int64_t row) const {
        if (row < 0)
            return m_paint.paper;
        const int label = m_labels.empty() ? -1 : m_labels[row];
        if (!m_look)
            return m_paint.shown(row, label);
        const bool isFaded = m_paint.isFaded(row, label);
        Rgb colour = m_look->composite->colour(row);
        if (m_look->mode == ImageMode::Overlay && !m_labels.empty()) {
            // What is not chosen bares the image, so that the chosen pixels are seen in their
            // setting.
            const bool isBare = label < 0 || isFaded || m_paint.hides(label);
            return isBare ? colour : blend(colour, m_paint.palette.of(label), m_opacity);
        }
        if (m_paint.hides(label))
            return m_paint.paper;
        if (!m_centroids.empty())
            colour = label < 0 ? unlabelledColour : m_centroids[label];
        return isFaded ? m_paint.faded(colour) : colour;
    }

private:
    const RowPaint& m_paint;
    const ImageLook* m_look;
    std::span<const std::int32_t> m_labels;
    /// Of the overlay. Chosen pixels have to stand out from the bare image.
    float m_opacity;
    std::vector<Rgb> m_centroids;
};

} // namespace

QImage gridImage(const Picture& picture, const PixelGrid& grid,
                 std::span<const std::int32_t> labels) {
    const PixelPaint paint(picture, labels);
    QImage image(picture.size * picture.pixelRatio, QImage::Format_RGB32);
    image.fill(picture.paint.paper);
    const auto pixelAt = [&](int axis, int onScreen) {
        const double middle = (onScreen + 0.5) / picture.pixelRatio;
        return grid.pixelAt(axis, picture.camera.fromScreen({middle, middle})[axis]);
    };
    std::vector<std::int64_t> across(image.width());
    for (int x = 0; x < image.width(); ++x)
        across[x] = pixelAt(0, x);

    std::vector<std::int64_t> rows;
    std::vector<QRgb> colours(across.size());
    std::int64_t lineColoured = -1;
    for (int y = 0; y < image.height(); ++y) {
        const std::int64_t line = pixelAt(1, y);
        if (line < 0)
            continue;
        if (std::exchange(lineColoured, line) != line) {
            rows = across;
            grid.findRows(picture.plane, line, rows);
            std::ranges::transform(rows, colours.begin(), std::cref(paint));
        }
        std::ranges::copy(colours, reinterpret_cast<QRgb*>(image.scanLine(y)));
    }
    return image;
}

} // namespace lloydscope
