#pragma once

#include <QByteArray>
#include <QImage>

#include <functional>

class QPainter;

// Figures as files. Any thread may use these; they throw Error.
namespace lloydscope {

struct FigureSize {
    QSize pixels;
    /// Pixels to a logical one.
    double ratio = 1;

    /// A large figure is a magnified smaller one, so that its text and marks keep their
    /// proportions.
    static FigureSize magnified(QSize pixels);
    QSize logical() const { return (QSizeF(pixels) / ratio).toSize(); }
};

/// Fills FigureSize::logical().
using FigurePainter = std::function<void(QPainter&)>;

QImage figureImage(const FigurePainter& paint, FigureSize size);
QByteArray encodePng(const QImage& image);
/// As "png", "svg" or "pdf".
QByteArray encodeFigure(const FigurePainter& paint, FigureSize size, const QString& format);

} // namespace lloydscope
