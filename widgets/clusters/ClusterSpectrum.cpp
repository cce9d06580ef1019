#include "widgets/clusters/ClusterSpectrum.h"

#include "core/analysis/PixelGrid.h"
#include "widgets/PlainText.h"
#include "widgets/Theme.h"
#include "widgets/clusters/ClusterProfileModel.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

constexpr int unclipped = Qt::TextDontClip | Qt::TextSingleLine;

double widest(const std::vector<Tick>& ticks, const QFontMetrics& font) {
    int width = 0;
    for (const Tick& tick : ticks)
        width = std::max(width, font.horizontalAdvance(tick.label));
    return width;
}

QPen overallPen() {
    return {theme::now().faintInk, 1};
}

QPen clusterPen(const QColor& colour) {
    return {colour, 2, Qt::SolidLine, Qt::RoundCap};
}

} // namespace

ClusterSpectrum::ClusterSpectrum() {
    setAccessibleName(tr("Mean spectrum of the chosen cluster"));
    setMinimumHeight(8 * fontMetrics().height());
}

void ClusterSpectrum::setColumns(const SourceInfo& source,
                                 std::span<const std::int32_t> clustered) {
    const Axis axis = source.spectralAxis() ? *source.spectralAxis() : Axis();
    m_axisName = QString::fromStdString(axisHeading(axis, "column"));
    m_onlyCounts = axis.values.empty();
    m_unit = QString::fromStdString(m_onlyCounts ? "" : axis.unit);
    m_channels.clear();
    for (int column = 0; column < source.columns; ++column) {
        if (const double at = m_onlyCounts ? column : axis.values[column]; std::isfinite(at))
            m_channels.push_back(
                {column, at, clustered.empty() || std::ranges::binary_search(clustered, column)});
    }
    if (!m_channels.empty()) {
        const double direction = m_channels.front().position > m_channels.back().position ? -1 : 1;
        std::ranges::stable_sort(m_channels, {},
                                 [=](const Channel& one) { return direction * one.position; });
        const double air = m_channels.front().position == m_channels.back().position ? 1 : 0;
        m_left = m_channels.front().position - air;
        m_right = m_channels.back().position + air;
    }
    setProfile({}, {});
}

void ClusterSpectrum::setProfile(ClusterProfile profile, const QColor& colour) {
    m_colour = colour;
    m_profile = std::move(profile);
    // Values in other units have no place on these curves.
    for (const std::int32_t column : m_profile.exempt)
        m_profile.means[column] = m_profile.overall[column] = std::nan("");
    m_low = std::numeric_limits<double>::max();
    m_high = -m_low;
    for (const std::vector<double>* means : {&m_profile.means, &m_profile.overall}) {
        for (const Channel& channel : m_channels) {
            if (!means->empty() && channel.isClustered && std::isfinite((*means)[channel.column])) {
                m_low = std::min(m_low, (*means)[channel.column]);
                m_high = std::max(m_high, (*means)[channel.column]);
            }
        }
    }
    if (m_low > m_high)
        m_low = m_high = 0;
    const double air = m_high > m_low ? 0.06 * (m_high - m_low) : std::abs(m_low) + 1;
    m_low -= air;
    m_high += air;
    layOut();
    update();
}

QPicture ClusterSpectrum::record(QSize size) const {
    ClusterSpectrum copy;
    copy.setMinimumHeight(0);
    copy.resize(size);
    copy.m_axisName = m_axisName;
    copy.m_note = valuesCaption(m_profile);
    copy.m_onlyCounts = m_onlyCounts;
    copy.m_channels = m_channels;
    copy.m_left = m_left;
    copy.m_right = m_right;
    copy.setProfile(m_profile, m_colour);
    QPicture picture;
    QPainter painter(&picture);
    painter.setFont(font());
    copy.paint(painter);
    painter.end();
    return picture;
}

QPointF ClusterSpectrum::toScreen(double position, double mean) const {
    return {m_plot.left() + (position - m_left) / (m_right - m_left) * m_plot.width(),
            m_plot.bottom() - (mean - m_low) / (m_high - m_low) * m_plot.height()};
}

bool ClusterSpectrum::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || m_profile.means.empty() || m_channels.empty())
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Channel nearest = std::ranges::min(m_channels, {}, [&](const Channel& one) {
        return std::abs(xOf(one.position) - help->x());
    });
    const QString tip = QString("%1 %2\n%3")
                            .arg(QString::number(nearest.position, 'g', 7), m_unit,
                                 describeMeans(m_profile, nearest.column));
    QToolTip::showText(help->globalPos(),
                       plainToolTip(nearest.isClustered ? tip : tip + tr("\nNot clustered")), this);
    return true;
}

void ClusterSpectrum::resizeEvent(QResizeEvent*) {
    layOut();
}

void ClusterSpectrum::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    paint(painter);
}

void ClusterSpectrum::paint(QPainter& painter) const {
    painter.setBrush(theme::now().paper);
    painter.setPen(theme::now().rule);
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    if (m_profile.means.empty())
        return;
    for (std::size_t next = 1; next < m_channels.size(); ++next) {
        const Channel& from = m_channels[next - 1];
        const Channel& to = m_channels[next];
        if (!from.isClustered || !to.isClustered)
            painter.fillRect(QRectF(QPointF(xOf(from.position), m_plot.top()),
                                    QPointF(xOf(to.position), m_plot.bottom())),
                             theme::now().grid);
    }
    paintAxes(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    paintKey(painter);
    painter.setClipRect(m_plot.adjusted(-3, 0, 3, 0));
    painter.setPen(clusterPen(m_colour));
    paintCurve(painter, m_profile.means);
    painter.setPen(overallPen());
    paintCurve(painter, m_profile.overall);
}

void ClusterSpectrum::layOut() {
    const double line = fontMetrics().height();
    m_plot = QRectF(rect()).adjusted(0, 1.7 * line, -0.8 * line, -2.5 * line);
    m_levels = roundTicks(m_low, m_high, std::max(m_plot.height() / line / 1.6, 2.5));
    m_plot.setLeft(std::min(widest(m_levels, fontMetrics()) + 9, width() / 2.0));
}

void ClusterSpectrum::paintAxes(QPainter& painter) const {
    const double line = fontMetrics().height();
    const auto rule = [&](QPointF from, QPointF to) {
        painter.setPen(theme::now().grid);
        painter.drawLine(from, to);
        painter.setPen(theme::now().faintInk);
    };
    for (const Tick& level : m_levels) {
        const double y = toScreen(m_left, level.value).y();
        rule({m_plot.left(), y}, {m_plot.right(), y});
        painter.drawText(QRectF(0, y, m_plot.left() - 4, 0),
                         unclipped | Qt::AlignRight | Qt::AlignVCenter, level.label);
    }
    const auto spaced = [&](double gap) {
        return roundTicks(std::min(m_left, m_right), std::max(m_left, m_right),
                          std::max(m_plot.width() / gap, 2.0), m_onlyCounts ? 1 : 0);
    };
    for (const Tick& tick : spaced(widest(spaced(2 * line), fontMetrics()) + 0.4 * line)) {
        const double x = xOf(tick.value);
        rule({x, m_plot.top()}, {x, m_plot.bottom() + 2});
        const double half = fontMetrics().horizontalAdvance(tick.label) / 2.0;
        if (x - half > 1 && x + half < width() - 1)
            painter.drawText(QRectF(x, m_plot.bottom() + 3, 0, line), unclipped | Qt::AlignHCenter,
                             tick.label);
    }
    painter.setPen(theme::now().ink);
    painter.drawText(QRectF(0, m_plot.bottom() + 1.2 * line, width(), line),
                     Qt::AlignCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(m_axisName, Qt::ElideMiddle, width() - 8));
}

void ClusterSpectrum::paintKey(QPainter& painter) const {
    const double y = 0.9 * fontMetrics().height();
    double x = 8;
    for (const auto& [pen, name] :
         {std::pair{clusterPen(m_colour), m_profile.cluster == ClusterProfile::selection
                                              ? tr("Selection")
                                              : tr("Cluster %1").arg(m_profile.cluster)},
          {overallPen(), tr("All rows")}}) {
        painter.setPen(pen);
        painter.drawLine(QPointF(x, y), QPointF(x + 14, y));
        painter.setPen(theme::now().ink);
        painter.drawText(QRectF(x + 19, y, 0, 0), unclipped | Qt::AlignVCenter, name);
        x += 31 + fontMetrics().horizontalAdvance(name);
    }
    painter.setPen(theme::now().faintInk);
    painter.drawText(QRectF(x, y, 0, 0), unclipped | Qt::AlignVCenter,
                     fontMetrics().elidedText(m_note, Qt::ElideRight, width() - int(x) - 4));
}

void ClusterSpectrum::paintCurve(QPainter& painter, const std::vector<double>& means) const {
    // Channels that share a pixel are drawn as one upright stroke, so no peak is lost. Single
    // strokes are much quicker than a long polyline, which Qt would fill as one shape.
    std::optional<QPointF> last;
    QLineF stroke;
    const auto finish = [&] {
        if (stroke.dy() > 0)
            painter.drawLine(stroke);
        else if (last)
            painter.drawPoint(stroke.p1());
        stroke = {};
    };
    for (const Channel& channel : m_channels) {
        QPointF at = toScreen(channel.position, means[channel.column]);
        if (!std::isfinite(at.y())) {
            finish();
            last.reset();
            continue;
        }
        at.setY(std::clamp(at.y(), -1e4, 1e4));
        if (last && at.x() - stroke.x1() < 0.5) {
            stroke.setLine(stroke.x1(), std::min(stroke.y1(), at.y()), stroke.x1(),
                           std::max(stroke.y2(), at.y()));
        } else {
            finish();
            if (last)
                painter.drawLine(*last, at);
            stroke = {at, at};
        }
        last = at;
    }
    finish();
}

} // namespace lloydscope
