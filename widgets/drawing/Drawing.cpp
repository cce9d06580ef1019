#include "widgets/drawing/Drawing.h"

#include "core/base/Error.h"
#include "core/raster/DepthMap.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

void drawCentred(QPainter& painter, const QString& text, QPointF centre, double degrees = 0) {
    painter.save();
    painter.translate(centre);
    painter.rotate(degrees);
    painter.drawText(QRectF(), Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine, text);
    painter.restore();
}

void paintLayer(QPainter& painter, const Lines& lines, const Drawing& /*drawing*/) {
    painter.setPen(QPen(lines.colour, lines.width, Qt::SolidLine, Qt::RoundCap));
    painter.drawLines(lines.lines.data(), int(lines.lines.size()));
}

void paintLayer(QPainter& painter, const Dots& dots, const Drawing& drawing) {
    painter.setPen(Qt::NoPen);
    const auto [diameter, rim, halo] = dots.size;
    for (std::size_t index = 0; index < dots.centres.size(); ++index) {
        const auto disc = [&](const QColor& colour, double radius) {
            painter.setBrush(colour);
            painter.drawEllipse(dots.centres[index], radius, radius);
        };
        if (halo > 0)
            disc(drawing.colours->paper, diameter / 2);
        if (rim > 0)
            disc(drawing.colours->ink, diameter / 2 - halo);
        disc(dots.colours[index], diameter / 2 - halo - rim);
    }
}

void paintLayer(QPainter& painter, const Areas& areas, const Drawing& /*drawing*/) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(areas.colour);
    for (const auto& corners : areas.corners)
        painter.drawConvexPolygon(corners.data(), int(corners.size()));
}

void paintLayer(QPainter& painter, const QImage& image, const Drawing& drawing) {
    painter.drawImage(QRectF(QPointF(), drawing.size), image);
}

void paintLayer(QPainter& painter, const Cloud& cloud, const Drawing& drawing) {
    if (!cloud.image.isNull())
        paintLayer(painter, cloud.image, drawing);
}

// A painter has no depth test, so these leave out what the points in `front` hide.

bool isInSight(Spot spot, const DepthMap& front) {
    return spot.depth <= front.depthAt(front.pixelAt(spot.at.x(), spot.at.y()));
}

Lines partInSight(const Lines& lines, const DepthMap& front) {
    Lines seen{lines.width, lines.colour};
    for (std::size_t index = 0; index < lines.lines.size(); ++index) {
        const QLineF& line = lines.lines[index];
        const auto [from, to] = lines.depths[index];
        const double steps = std::ceil(line.length());
        bool goesOn = false;
        for (int step = 0; step < steps; ++step) {
            const double share = (step + 0.5) / steps;
            const bool isSeen =
                isInSight({line.pointAt(share), std::lerp(from, to, float(share))}, front);
            if (isSeen && !goesOn)
                seen.lines.emplace_back(line.pointAt(step / steps), QPointF());
            if (isSeen)
                seen.lines.back().setP2(line.pointAt((step + 1) / steps));
            goesOn = isSeen;
        }
    }
    return seen;
}

Dots partInSight(const Dots& dots, const DepthMap& front) {
    Dots seen{dots.size};
    for (std::size_t index = 0; index < dots.centres.size(); ++index) {
        if (isInSight({dots.centres[index], dots.depths[index]}, front))
            seen.add(dots.centres[index], dots.colours[index]);
    }
    return seen;
}

/// The shares of the way from one end to the other between which a line lies in `area`.
std::pair<double, double> partWithin(QPointF from, QPointF to, const QRectF& area) {
    const QPointF way = to - from;
    double first = 0;
    double last = std::isfinite(way.x() + way.y()) ? 1 : -1;
    const auto keep = [&](double room, double speed) {
        if (speed > 0)
            last = std::min(last, room / speed);
        else if (speed < 0)
            first = std::max(first, room / speed);
        else if (room < 0)
            last = -1;
    };
    keep(area.right() - from.x(), way.x());
    keep(from.x() - area.left(), -way.x());
    keep(area.bottom() - from.y(), way.y());
    keep(from.y() - area.top(), -way.y());
    return {first, last};
}

void paintBadge(QPainter& painter, const Badge& badge, const Drawing& drawing) {
    painter.setPen(Qt::NoPen);
    if (badge.isFaint) {
        const QRectF area =
            badge.area.adjusted(Badge::halo, Badge::halo, -Badge::halo, -Badge::halo);
        painter.setOpacity(0.5);
        painter.setPen(QPen(drawing.colours->paper, 1));
        painter.setBrush(badge.fill);
        painter.drawRoundedRect(area, area.height() / 2, area.height() / 2);
        painter.setPen(theme::inkOn(badge.fill.rgb()));
        drawCentred(painter, badge.text, area.center());
        painter.setOpacity(1);
        return;
    }
    for (const auto& [colour, inset] : {std::pair{drawing.colours->paper, 0.0},
                                        {drawing.colours->ink, Badge::halo},
                                        {badge.fill, Badge::halo + Badge::rim}}) {
        const QRectF area = badge.area.adjusted(inset, inset, -inset, -inset);
        painter.setBrush(colour);
        painter.drawRoundedRect(area, area.height() / 2, area.height() / 2);
    }
    painter.setPen(theme::inkOn(badge.fill.rgb()));
    drawCentred(painter, badge.text, badge.area.center());
}

void paintNote(QPainter& painter, const Drawing& drawing) {
    const QFontMetrics metrics = painter.fontMetrics();
    const int line = metrics.height();
    const QRect room(line, 0, drawing.size.width() - 2 * line, line);
    const QString note = metrics.elidedText(drawing.note, Qt::ElideRight, room.width());
    painter.fillRect(painter.boundingRect(room, Qt::AlignRight, note), drawing.colours->paper);
    painter.setPen(drawing.colours->faintInk);
    painter.drawText(room, Qt::AlignRight, note);
}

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

QFont Badge::fontLike(QFont font, double scale) {
    font.setBold(true);
    font.setPixelSize(qRound(11 * scale));
    return font;
}

void Lines::add(QPointF from, QPointF to, const QRectF& area) {
    if (const auto [first, last] = partWithin(from, to, area); first < last)
        lines.emplace_back(from + first * (to - from), from + last * (to - from));
}

void Lines::add(Spot from, Spot to, const QRectF& area) {
    if (const auto [first, last] = partWithin(from.at, to.at, area); first < last) {
        add(from.at, to.at, area);
        depths.push_back({std::lerp(from.depth, to.depth, float(first)),
                          std::lerp(from.depth, to.depth, float(last))});
    }
}

void Drawing::paint(QPainter& painter) const {
    const QRect all(QPoint(), size);
    painter.fillRect(all, colours->paper);
    painter.save();
    painter.setClipRect(all);
    painter.setRenderHint(QPainter::Antialiasing);
    const DepthMap* front = nullptr;
    const auto paintInSight = [&]<typename Content>(const Content& content) {
        if constexpr (std::is_same_v<Content, Lines> || std::is_same_v<Content, Dots>) {
            if (front != nullptr && !content.depths.empty())
                return paintLayer(painter, partInSight(content, *front), *this);
        } else if constexpr (std::is_same_v<Content, Cloud>) {
            front = content.depths.get();
        }
        paintLayer(painter, content, *this);
    };
    for (const Layer& layer : layers)
        std::visit(paintInSight, layer);
    painter.restore();
    paintLettering(painter);
}

void Drawing::paintLettering(QPainter& painter) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(Badge::fontLike(font, badgeScale));
    for (const Badge& badge : badges)
        paintBadge(painter, badge, *this);
    painter.restore();

    if (const QRect inside = frame.toRect(); !inside.isNull()) {
        for (const QRect& margin : QRegion(QRect(QPoint(), size)).subtracted(inside))
            painter.fillRect(margin, colours->paper);
        painter.setPen(colours->rule);
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(inside.adjusted(0, 0, -1, -1));
    }

    painter.setFont(font);
    for (const Caption& caption : captions) {
        painter.setPen(caption.isAxisName ? colours->ink : colours->faintInk);
        drawCentred(painter, caption.text, caption.centre, caption.degrees);
    }
    if (!note.isEmpty())
        paintNote(painter, *this);
    if (overlay)
        overlay(painter);
}

FigureSize FigureSize::magnified(QSize pixels) {
    return {pixels, std::max(1.0, std::min(pixels.width() / 900.0, pixels.height() / 500.0))};
}

FigureSize FigureSize::printed(QSizeF millimetres, int resolution) {
    constexpr double logicalPerInch = 144;
    return {(millimetres * resolution / 25.4).toSize(), resolution / logicalPerInch, resolution};
}

QImage figureImage(const FigurePainter& paint, FigureSize size) {
    QImage image(size.pixels, QImage::Format_RGB32);
    if (image.isNull())
        throw Error("There is not enough memory for a figure of this size. Choose a smaller one.");
    paintOn(image, paint, size);
    if (size.resolution > 0) { // Only now, or it would scale the fonts.
        image.setDotsPerMeterX(qRound(size.resolution / 0.0254));
        image.setDotsPerMeterY(image.dotsPerMeterX());
    }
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
    if (size.resolution > 0) {
        const double factor = double(dotsPerInch()) / size.resolution;
        size = {size.pixels * factor, size.ratio * factor};
    }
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
