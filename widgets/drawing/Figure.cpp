#include "widgets/drawing/Figure.h"

#include "core/data/Error.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

#include <algorithm>

namespace lloydscope {
namespace {

/// That of the screens for which the fonts' sizes were measured.
int dotsPerInch() {
    return QImage(1, 1, QImage::Format_RGB32).logicalDpiX();
}

void paintOn(QPaintDevice& device, const FigurePainter& paint, FigureSize size) {
    QPainter painter(&device);
    const QSizeF logical = size.logical();
    painter.scale(size.pixels.width() / logical.width(), size.pixels.height() / logical.height());
    paint(painter);
}

} // namespace

FigureSize FigureSize::magnified(QSize pixels) {
    return {pixels, std::max(1.0, std::min(pixels.width() / 900.0, pixels.height() / 500.0))};
}

QImage figureImage(const FigurePainter& paint, FigureSize size) {
    QImage image(size.pixels, QImage::Format_RGB32);
    if (image.isNull())
        throw Error("There is not enough memory for a figure of this size. Choose a smaller one.");
    paintOn(image, paint, size);
    return image;
}

QByteArray encodePng(const QImage& image) {
    QBuffer buffer;
    if (!image.convertToFormat(QImage::Format_RGB32).save(&buffer, "PNG"))
        throw Error("The picture could not be encoded as PNG.");
    return buffer.data();
}

QByteArray encodeFigure(const FigurePainter& paint, FigureSize size, const QString& format) {
    if (format == "png")
        return encodePng(figureImage(paint, size));
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == "svg") {
        QSvgGenerator svg(QSvgGenerator::SvgVersion::Svg11);
        svg.setOutputDevice(&buffer);
        svg.setResolution(dotsPerInch());
        svg.setSize(size.pixels);
        svg.setViewBox(QRect(QPoint(), size.pixels));
        paintOn(svg, paint, size);
    } else {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(dotsPerInch());
        pdf.setPageSize(QPageSize(QSizeF(size.pixels) / dotsPerInch(), QPageSize::Inch, {},
                                  QPageSize::ExactMatch));
        pdf.setPageMargins({});
        paintOn(pdf, paint, size);
    }
    return buffer.data();
}

} // namespace lloydscope
