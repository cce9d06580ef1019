#include "widgets/picture/GridImage.h"

#include <algorithm>
#include <utility>

namespace lloydscope {

QImage gridImage(const Picture& picture, const PixelGrid& grid,
                 std::span<const std::int32_t> labels) {
    const RowPaint& paint = picture.paint;
    QImage image(picture.size * picture.pixelRatio, QImage::Format_RGB32);
    image.fill(paint.paper);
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
            std::ranges::transform(rows, colours.begin(), [&](std::int64_t row) {
                return row < 0 ? paint.paper : paint.shown(row, labels.empty() ? -1 : labels[row]);
            });
        }
        std::ranges::copy(colours, reinterpret_cast<QRgb*>(image.scanLine(y)));
    }
    return image;
}

} // namespace lloydscope
