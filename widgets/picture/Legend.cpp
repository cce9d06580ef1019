#include "widgets/picture/Legend.h"

#include "core/base/Text.h"
#include "widgets/ClusterKey.h"
#include "widgets/Texts.h"
#include "widgets/drawing/Axes.h"
#include "widgets/picture/ImageLook.h"
#include "widgets/picture/Picture.h"

#include <QCollator>
#include <QObject>
#include <QPainter>
#include <QTextLayout>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace lloydscope {
namespace {

QFont bold(QFont font) {
    font.setBold(true);
    return font;
}

QFont scaledFont(QFont font, double share) {
    if (font.pixelSize() > 0)
        font.setPixelSize(qRound(font.pixelSize() * share));
    else
        font.setPointSizeF(font.pointSizeF() * share);
    return font;
}

/// Broken between words where that is possible.
QStringList wrappedLines(const QString& text, const QFont& font, double width) {
    if (QFontMetricsF(font).horizontalAdvance(text) <= width)
        return {text};
    QTextLayout layout(text, font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    layout.beginLayout();
    QStringList lines;
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines << text.mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
    return lines;
}

/// The labels of a colour bar, each with its middle.
std::vector<std::pair<QString, double>> scaleLabels(const Colouring::Scale& scale,
                                                    const QRectF& bar, int lineHeight) {
    const std::vector<Tick> ticks =
        roundTicks(scale.low, scale.high, bar.height() / lineHeight / 1.6, scale.isWhole ? 1 : 0);
    if (ticks.empty())
        return {{QString::fromStdString(formatNumber(scale.low)), bar.bottom()}};

    // An end beyond which values lie says so, with a digit more than the ticks have.
    const auto end = [&](const QString& sign, double value) -> QString {
        const double digits = std::ceil(std::log10(std::abs(value) / (scale.high - scale.low))) + 3;
        return sign + QString::number(value, 'g', int(std::clamp(digits, 2.0, 16.0)));
    };
    std::vector<std::pair<QString, double>> labels;
    if (scale.clipsHigh)
        labels.emplace_back(end("≥ ", scale.high), bar.top());
    for (const Tick& tick : ticks | std::views::reverse) {
        const double share = (tick.value - scale.low) / (scale.high - scale.low);
        const double middle = bar.bottom() - share * bar.height();
        if (!(scale.clipsHigh && middle < bar.top() + lineHeight) &&
            !(scale.clipsLow && middle > bar.bottom() - lineHeight))
            labels.emplace_back(tick.label, middle);
    }
    if (scale.clipsLow)
        labels.emplace_back(end("≤ ", scale.low), bar.bottom());
    return labels;
}

/// "T 2" comes before "T 10", in any case.
void sortNaturally(auto& entries) {
    // The C locale would compare digits as letters.
    QCollator collator{QLocale(QLocale::English)};
    collator.setNumericMode(true);
    // Whole numbers may have a sign, which a collator passes over.
    const bool areNumbers = std::ranges::all_of(entries, [](const auto& entry) {
        bool isNumber = false;
        return std::isfinite(entry.text.toDouble(&isNumber)) && isNumber;
    });
    std::ranges::stable_sort(entries, [&](const auto& one, const auto& other) {
        return areNumbers ? one.text.toDouble() < other.text.toDouble()
                          : collator.compare(one.text, other.text) < 0;
    });
}

} // namespace

Legend::Legend(const Picture& picture, QSize room) : m_paint(picture.paint), m_font(picture.font) {
    const Colouring* colouring = m_paint.colouring().get();
    const int k = picture.isFigure || picture.arrangement.grid ? picture.moment.k() : 0;
    const ImageLook* look = picture.arrangement.grid ? picture.imageLook.get() : nullptr;
    if (room.isEmpty())
        return;
    if (look && (look->mode == ImageMode::Plain || k == 0)) {
        layOutBands(*look->composite, picture.legendTitle, room);
        return;
    }
    // The shading of a film's seeds has nothing to list.
    if (colouring ? colouring->title.empty() && !colouring->scale && colouring->categories.empty()
                  : k == 0)
        return;
    m_title = picture.legendTitle.value_or(colouring ? QString::fromStdString(colouring->title)
                                                     : QObject::tr("Cluster"));
    const double leastFontShare = picture.isFigure ? 0.5 : 0.8;
    std::vector<Entry> entries;
    if (!colouring) {
        // A figure needs the numbers only where the picture shows them.
        const bool hasNumbers = !picture.isFigure || !picture.badgesHaveNames;
        const std::vector<Rgb> centroids = look && look->mode == ImageMode::Centroids
                                               ? look->centroidColours(picture.moment)
                                               : std::vector<Rgb>();
        for (int cluster = 0; cluster < std::min<int>(k, Colouring::levels); ++cluster) {
            entries.push_back(
                {hasNumbers ? ClusterKey::labelOf(picture.names, cluster)
                            : QString::fromStdString(clusterName(picture.names, cluster)),
                 centroids.empty() ? m_paint.palette.of(cluster) : centroids[cluster]});
        }
        layOutList(entries, k - std::ssize(entries), {}, room, leastFontShare);
        return;
    }
    std::optional<Entry> missing;
    if (const std::int64_t rows = colouring->counts[Colouring::missing]; rows > 0)
        missing = {QObject::tr("missing"), m_paint.ofShade(Colouring::missing), rows};
    if (colouring->scale) {
        if (!colouring->steps.empty())
            m_steps = QObject::tr("after %1").arg(colouring->steps.c_str()).split(' ');
        layOutScale(*colouring->scale, missing, room);
        return;
    }
    for (std::uint8_t shade = 0; const std::string& category : colouring->categories) {
        entries.push_back(
            {QString::fromStdString(category), m_paint.ofShade(shade), colouring->counts[shade]});
        ++shade;
    }
    layOutList(entries, colouring->otherCategories, missing, room, leastFontShare);
}

int Legend::fitHeading(int body, QSize room) {
    int widest = QFontMetrics(bold(m_font)).horizontalAdvance(m_title);
    for (const QString& step : std::as_const(m_steps))
        widest = std::max(widest, QFontMetrics(m_font).horizontalAdvance(step));
    m_area = {0, 0, std::min(room.width(), std::max(body, widest + lineHeight() / 2)),
              room.height()};
    const qsizetype lines = wrappedLines(m_title, bold(m_font), m_area.width() - 4).size();
    m_titleHeight = m_title.isEmpty() ? 0 : int(std::min<qsizetype>(lines, 4)) * lineHeight();
    return m_titleHeight + int(m_steps.size()) * lineHeight();
}

void Legend::layOutBands(const Composite& composite, const std::optional<QString>& title,
                         QSize room) {
    if (composite.isOfOwnChannels())
        return;
    // A figure's title is that of the clusters unless a user has changed it.
    m_title = title && title != QObject::tr("Cluster") ? *title : QObject::tr("Bands");
    constexpr std::array primaries{rgb(230, 30, 30), rgb(20, 180, 40), rgb(40, 70, 240)};
    std::vector<Entry> entries;
    for (int band = 0; const std::string& name : composite.names())
        entries.push_back({QString::fromStdString(name), primaries.at(band++)});
    if (std::ranges::count(composite.bands(), composite.bands()[0]) == 3)
        entries = {{entries[0].text, unlabelledColour}};
    layOutColumn(entries, room);
}

void Legend::layOutScale(const Colouring::Scale& scale, const std::optional<Entry>& missing,
                         QSize room) {
    const int line = lineHeight();
    const int top = fitHeading(0, room) + line;
    m_bar = QRectF(0, top, 12, std::min(14 * line, room.height() - top - 2 * line));
    for (const auto& [text, middle] : scaleLabels(scale, m_bar, line))
        m_lines.push_back({{text}, QRectF(0, middle - line / 2.0, 0, line)});
    if (missing)
        m_lines.push_back({*missing, QRectF(0, m_bar.bottom() + 0.9 * line, 0, line)});
    // The width has room for a gap in any case, so that it stays from one column to the next.
    int widest = QFontMetrics(m_font).horizontalAdvance(QObject::tr("missing"));
    for (const Line& each : m_lines)
        widest = std::max(widest, QFontMetrics(m_font).horizontalAdvance(each.entry.text));
    fitHeading(padding() + widest, room);
    for (Line& each : m_lines)
        each.area.setWidth(m_area.width());
}

void Legend::layOutList(std::vector<Entry> entries, std::int64_t others,
                        const std::optional<Entry>& missing, QSize room, double leastFontShare) {
    const auto complete = [&](std::vector<Entry> listed, std::int64_t more) {
        sortNaturally(listed);
        if (more > 0)
            listed.push_back({QObject::tr("and %1 more").arg(countText(more))});
        if (missing)
            listed.push_back(*missing);
        return listed;
    };
    const QFont usual = m_font;
    const std::vector<Entry> all = others == 0 ? complete(entries, 0) : std::vector<Entry>();
    for (int tenths = 10; others == 0 && tenths >= qRound(10 * leastFontShare); --tenths) {
        m_font = scaledFont(usual, tenths / 10.0);
        if (tryList(all, room, false) || (tenths <= 8 && tryList(all, room, true)))
            return;
    }

    // No layout has room for all, so it lists the first, each on one line.
    m_font = usual;
    const std::int64_t lines =
        (room.height() - fitHeading(0, room)) / lineHeight() - (missing ? 1 : 0);
    const std::int64_t count = std::ssize(entries) + others;
    entries.resize(
        std::clamp<std::int64_t>(count <= lines ? lines : lines - 1, 0, std::ssize(entries)));
    layOutColumn(complete(entries, count - std::ssize(entries)), room);
}

void Legend::layOutColumn(const std::vector<Entry>& entries, QSize room) {
    int widest = 0;
    for (const Entry& entry : entries)
        widest = std::max(widest, QFontMetrics(m_font).horizontalAdvance(entry.text));
    m_lines.clear();
    for (int top = fitHeading(padding() + widest, room); const Entry& entry : entries) {
        m_lines.push_back({entry, QRectF(0, top, m_area.width(), lineHeight())});
        top += lineHeight();
    }
}

bool Legend::tryList(const std::vector<Entry>& entries, QSize room, bool wraps) {
    const int line = lineHeight();
    const std::int64_t count = std::ssize(entries);
    const std::int64_t perColumn = (room.height() - fitHeading(0, room)) / line;
    if (perColumn <= 0)
        return false;
    const int columns = int(std::max<std::int64_t>(1, (count + perColumn - 1) / perColumn));
    int widest = 0;
    for (const Entry& entry : entries)
        widest = std::max(widest, QFontMetrics(m_font).horizontalAdvance(entry.text));
    const int width = std::min(padding() + widest, room.width() / columns);
    if (width < padding() + (wraps ? std::min(widest, 4 * line) : widest))
        return false;

    const int top = fitHeading(columns * width, room);
    // Columns without wrapped names are equally long.
    const int bottom = wraps ? room.height() : top + line * int((count + columns - 1) / columns);
    QPoint next(0, top);
    m_lines.clear();
    for (const Entry& entry : entries) {
        const int height =
            line * int(wrappedLines(entry.text, m_font, width - indent() - 4).size());
        if (next.y() + height > bottom)
            next = {next.x() + width, top};
        if (next.x() >= columns * width || next.y() + height > room.height())
            return false;
        m_lines.push_back({entry, QRectF(next, QSizeF(width, height))});
        next.ry() += height;
    }
    return true;
}

QStringList Legend::texts() const {
    QStringList all = QStringList{m_title} + m_steps;
    for (const Line& line : m_lines)
        all << line.entry.text;
    return all;
}

QString Legend::toolTipAt(QPoint position) const {
    for (const auto& [entry, area] : m_lines) {
        if (entry.rows > 0 && area.contains(position - m_area.topLeft()))
            return entry.text + ": " + countText(entry.rows, "row");
    }
    return m_title;
}

void Legend::paint(QPainter& painter, const theme::Colours& colours) const {
    const int line = lineHeight();
    painter.fillRect(m_area, colours.paper);
    painter.save();
    painter.translate(m_area.topLeft());
    // What the lines cannot hold is elided in the last.
    const auto write = [&](const QString& text, const QFont& font, QRectF room) {
        painter.setFont(font);
        room.setWidth(room.width() - 4);
        const int most = qRound(room.height() / line);
        const QStringList lines =
            most > 1 ? wrappedLines(text, font, room.width()) : QStringList{text};
        for (int index = 0; index < std::min<qsizetype>(most, lines.size()); ++index) {
            const QString part = index + 1 < most ? lines[index] : lines.mid(index).join(' ');
            painter.drawText(
                QRectF(room.left(), room.top() + index * line, room.width() + 4, line),
                Qt::AlignVCenter | Qt::TextSingleLine,
                QFontMetricsF(font).elidedText(part, Qt::ElideMiddle, room.width() + 2));
        }
    };
    if (!m_bar.isNull()) {
        QLinearGradient gradient(m_bar.bottomLeft(), m_bar.topLeft());
        for (int stop = 0; stop <= 32; ++stop)
            gradient.setColorAt(stop / 32.0, m_paint.ofShade(stop * (Colouring::levels - 1) / 32));
        painter.fillRect(m_bar, gradient);
    }
    const double side = std::min(12, line - 4);
    for (const auto& [entry, area] : m_lines) {
        const double middle = area.top() + line / 2.0;
        painter.setPen(entry.swatch ? colours.ink : colours.faintInk);
        if (entry.swatch)
            painter.fillRect(QRectF(area.left(), middle - side / 2, side, side),
                             QColor(*entry.swatch));
        else if (!m_bar.isNull())
            painter.drawLine(QPointF(m_bar.right(), middle), QPointF(m_bar.right() + 3, middle));
        write(entry.text, m_font, area.adjusted(indent(), 0, 0, 0));
    }
    painter.setPen(colours.faintInk);
    for (int step = 0; step < m_steps.size(); ++step)
        write(m_steps[step], m_font, QRectF(0, m_titleHeight + step * line, m_area.width(), line));
    painter.setPen(colours.ink);
    write(m_title, bold(m_font), QRectF(0, 0, m_area.width(), m_titleHeight));
    painter.restore();
}

} // namespace lloydscope
