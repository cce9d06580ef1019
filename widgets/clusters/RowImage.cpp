#include "widgets/clusters/RowImage.h"

#include <QGuiApplication>

#include <algorithm>
#include <cmath>

namespace lloydscope {

QPixmap rowImage(const std::vector<double>& values, const ImageShape& shape, int side) {
    if (std::ssize(values) != std::int64_t(shape.width) * shape.height * shape.channels)
        return {};
    double low = std::numeric_limits<double>::max();
    double high = -low;
    for (const double value : values) {
        low = std::isfinite(value) ? std::min(low, value) : low;
        high = std::isfinite(value) ? std::max(high, value) : high;
    }
    const auto level = [&](double value) {
        const double share = (value - low) / (high - low);
        return std::isfinite(share) ? int(std::lround(255 * share)) : 0;
    };
    QImage image(shape.width, shape.height, QImage::Format_RGB32);
    for (int pixel = 0; pixel < shape.width * shape.height; ++pixel) {
        const double* first = &values[std::size_t(pixel) * shape.channels];
        image.setPixel(pixel % shape.width, pixel / shape.width,
                       qRgb(level(first[0]), level(first[shape.channels / 2]),
                            level(first[shape.channels - 1])));
    }
    const double ratio = qApp->devicePixelRatio();
    const QSize room = QSize(side, side) * ratio;
    QPixmap scaled = QPixmap::fromImage(image.scaled(
        room, Qt::KeepAspectRatio,
        shape.width > room.width() ? Qt::SmoothTransformation : Qt::FastTransformation));
    scaled.setDevicePixelRatio(ratio);
    return scaled;
}

} // namespace lloydscope
