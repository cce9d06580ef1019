#include "widgets/picture/Legend.h"

#include "core/base/Text.h"
#include "widgets/ClusterKey.h"
#include "widgets/Texts.h"
#include "widgets/drawing/Axes.h"

#include <QObject>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace lloydscope {
namespace {

QString andMore(std::int64_t count) {
    return QObject::tr("and %1 more").arg(countText(count));
}

QFont bold(QFont font) {
    font.setBold(true);
    return font;
}

} // namespace

Legend::Legend(const RowPaint& paint, int k, const ClusterNames& names, const QFont& font)
    : m_paint(paint), m_font(font) {
    const Colouring* colouring = paint.colouring().get();
    if (colouring) {
        m_title = QString::fromStdString(colouring->title);
        if (!colouring->steps.empty() && colouring->scale)
            m_steps = QObject::tr("after %1").arg(colouring->steps.c_str()).split(' ');
        m_scale = colouring->scale;
        for (std::uint8_t shade = 0; const std::string& category : colouring->categories) {
            m_entries.push_back(
                {QString::fromStdString(category), paint.ofShade(shade), colouring->counts[shade]});
            ++shade;
        }
        m_categories = std::ssize(m_entries) + colouring->otherCategories;
        if (const std::int64_t rows = colouring->counts[Colouring::missing]; rows > 0)
            m_missing = {QObject::tr("missing"), paint.ofShade(Colouring::missing), rows};
    } else {
        m_title = QObject::tr("Cluster");
        m_categories = k;
        for (int cluster = 0; cluster < m_categories && cluster < Colouring::levels; ++cluster)
            m_entries.push_back({ClusterKey::labelOf(names, cluster), paint.palette.of(cluster)});
    }

    if (!colouring && k == 0)
        return;
    const QFontMetrics metrics(font);
    int widest = metrics.horizontalAdvance(QObject::tr("missing"));
    const auto fit = [&](const QString& text) {
        widest = std::max(widest, metrics.horizontalAdvance(text));
    };
    for (const Entry& entry : m_entries)
        fit(entry.text);
    if (m_categories > 10)
        fit(andMore(m_categories));
    if (m_scale) {
        for (const Line& line : scaleLines(*m_scale, QRectF(0, 0, 1, 14 * lineHeight())))
            fit(line.entry.text);
    }
    widest = std::max(indent() + widest, QFontMetrics(bold(font)).horizontalAdvance(m_title));
    for (const QString& step : std::as_const(m_steps))
        widest = std::max(widest, metrics.horizontalAdvance(step));
    m_widthWanted = widest + lineHeight() / 2;
}

QStringList Legend::texts() const {
    QStringList all = QStringList{m_title} + m_steps;
    for (const Line& line : lines())
        all << line.entry.text;
    return all;
}

QString Legend::toolTipAt(QPoint position) const {
    for (const auto& [entry, middle] : lines()) {
        if (entry.rows > 0 && std::abs(position.y() - m_area.top() - middle) <= lineHeight() / 2.0)
            return entry.text + ": " + countText(entry.rows, "row");
    }
    return m_title;
}

void Legend::paint(QPainter& painter, const theme::Colours& colours) const {
    painter.fillRect(m_area, colours.paper);
    painter.save();
    painter.translate(m_area.topLeft());
    painter.setFont(m_font);
    const auto write = [&](const QString& text, int left, double middle) {
        const QRectF room(left, middle - lineHeight() / 2.0, m_area.width() - left - 4,
                          lineHeight());
        painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                         painter.fontMetrics().elidedText(text, Qt::ElideMiddle, room.width()));
    };
    if (m_scale) {
        QLinearGradient gradient(bar().bottomLeft(), bar().topLeft());
        for (int stop = 0; stop <= 32; ++stop)
            gradient.setColorAt(stop / 32.0, m_paint.ofShade(stop * (Colouring::levels - 1) / 32));
        painter.fillRect(bar(), gradient);
    }
    for (const auto& [entry, middle] : lines()) {
        painter.setPen(entry.swatch ? colours.ink : colours.faintInk);
        if (entry.swatch)
            painter.fillRect(QRectF(0, middle - 6, 12, 12), QColor(*entry.swatch));
        else if (m_scale)
            painter.drawLine(QPointF(bar().right(), middle), QPointF(bar().right() + 3, middle));
        write(entry.text, indent(), middle);
    }
    painter.setPen(colours.faintInk);
    for (int step = 0; step < m_steps.size(); ++step)
        write(m_steps[step], 0, (step + 1.5) * lineHeight());
    painter.setFont(bold(m_font));
    painter.setPen(colours.ink);
    write(m_title, 0, lineHeight() / 2.0);
    painter.restore();
}

QRectF Legend::bar() const {
    const int top = int(2 + m_steps.size()) * lineHeight();
    return QRectF(0, top, 12,
                  std::min(14 * lineHeight(), m_area.height() - top - 2 * lineHeight()));
}

std::vector<Legend::Line> Legend::scaleLines(const Colouring::Scale& scale,
                                             const QRectF& bar) const {
    std::vector<Tick> ticks =
        roundTicks(scale.low, scale.high, bar.height() / lineHeight() / 1.6, scale.isWhole ? 1 : 0);
    if (ticks.empty())
        return {{{QString::fromStdString(formatNumber(scale.low))}, bar.bottom()}};
    // An end beyond which values lie says so, with a digit more than the ticks have.
    const auto end = [&](const QString& sign, double value) {
        const double digits = std::ceil(std::log10(std::abs(value) / (scale.high - scale.low))) + 3;
        return Entry{sign + QString::number(value, 'g', int(std::clamp(digits, 2.0, 16.0)))};
    };
    std::vector<Line> labels;
    if (scale.clipsHigh)
        labels.push_back({end("≥ ", scale.high), bar.top()});
    for (const Tick& tick : ticks | std::views::reverse) {
        const double share = (tick.value - scale.low) / (scale.high - scale.low);
        const double middle = bar.bottom() - share * bar.height();
        if (!(scale.clipsHigh && middle < bar.top() + lineHeight()) &&
            !(scale.clipsLow && middle > bar.bottom() - lineHeight()))
            labels.push_back({{tick.label}, middle});
    }
    if (scale.clipsLow)
        labels.push_back({end("≤ ", scale.low), bar.bottom()});
    return labels;
}

std::vector<Legend::Line> Legend::lines() const {
    std::vector<Line> all = m_scale ? scaleLines(*m_scale, bar()) : std::vector<Line>();
    double middle = m_scale ? bar().bottom() + 0.4 * lineHeight() : 0.5 * lineHeight();
    const auto add = [&](const Entry& entry) { all.push_back({entry, middle += lineHeight()}); };

    const std::int64_t room = m_area.height() / lineHeight() - (m_missing ? 2 : 1);
    const std::int64_t listed =
        std::clamp<std::int64_t>(m_categories <= room ? room : room - 1, 0, std::ssize(m_entries));
    std::for_each_n(m_entries.begin(), listed, add);
    if (listed < m_categories)
        add({andMore(m_categories - listed)});
    if (m_missing)
        add(*m_missing);
    return all;
}

} // namespace lloydscope
