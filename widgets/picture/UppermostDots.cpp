#include "widgets/picture/UppermostDots.h"

#include <limits>

namespace lloydscope {

Dots uppermostDots(std::span<const float> coordinates, std::span<const QRgb> colours,
                   const Camera& camera, QSize size, double pixelRatio) {
    // Camera::toScreen, with all that is the same for every dot taken out of the loop.
    const Vector3 centre = camera.box().centre();
    const QPointF origin = camera.toScreen(centre) * pixelRatio;
    const double scale = camera.pixelsPerUnit() * pixelRatio;
    const double scaleAcross = scale * camera.stretch();
    const Vector3 toward = camera.is3d() ? camera.towardViewer() : Vector3{};

    struct Pixel {
        std::int64_t dot = -1;
        double nearness = std::numeric_limits<double>::lowest();
    };
    size *= pixelRatio;
    std::vector<Pixel> pixels(std::size_t(size.width()) * size.height());
    for (std::int64_t dot = 0; dot < std::ssize(colours); ++dot) {
        const auto along = [&, at = &coordinates[3 * dot]](const Vector3& direction) {
            return (at[0] - centre[0]) * direction[0] + (at[1] - centre[1]) * direction[1] +
                   (at[2] - centre[2]) * direction[2];
        };
        const double x = origin.x() + scaleAcross * along(camera.right());
        const double y = origin.y() - scale * along(camera.up());
        if (!(x >= 0 && x < size.width() && y >= 0 && y < size.height()))
            continue;
        Pixel& pixel = pixels[std::size_t(y) * size.width() + std::size_t(x)];
        if (const double nearness = along(toward); nearness >= pixel.nearness)
            pixel = {dot, nearness};
    }

    std::vector<bool> isUppermost(colours.size());
    for (const Pixel& pixel : pixels) {
        if (pixel.dot >= 0)
            isUppermost[pixel.dot] = true;
    }
    Dots dots;
    for (std::size_t dot = 0; dot < colours.size(); ++dot) {
        if (isUppermost[dot])
            dots.add(&coordinates[3 * dot], colours[dot]);
    }
    return dots;
}

} // namespace lloydscope
