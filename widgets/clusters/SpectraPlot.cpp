#include "widgets/clusters/SpectraPlot.h"

#include "core/analysis/ClusterProfile.h"
#include "core/raster/PixelGrid.h"
#include "widgets/Texts.h"
#include "widgets/drawing/Axes.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

namespace lloydscope {
namespace {

/// Up to so many clusters have colours that tell them apart, and so all have bands.
constexpr std::size_t fewSpectra = 12;

QColor translucent(QColor colour, double opacity) {
    colour.setAlphaF(float(opacity));
    return colour;
}

/// A line or a band, in pieces between its gaps. Layers are opaque, so a QPainter draws it.
struct SpectrumShape {
    std::vector<QPolygonF> pieces;
    QColor colour;
    /// 0 for a band.
    double width;

    void paint(QPainter& painter) const {
        painter.setPen(width > 0 ? QPen(colour, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin)
                                 : QPen(Qt::NoPen));
        painter.setBrush(colour);
        for (const QPolygonF& piece : pieces) {
            if (width == 0)
                painter.drawPolygon(piece);
            else if (piece.size() == 1)
                painter.drawEllipse(piece[0], 1, 1);
            else
                painter.drawPolyline(piece);
        }
    }
};

/// A plot laid out on one sheet.
class SpectraLayout {
public:
    /// A curve near the pointer: a cluster's, or with none the row's.
    struct Hit {
        int column;
        const ClusterSpectrum* cluster;
    };

    SpectraLayout(const SpectraPlot& plot, const Sheet& sheet, const ClusterKey& key, bool isFigure)
        : m_plot(plot),
          m_channels(plot.channels.all),
          m_sheet(sheet),
          m_key(key),
          m_isFigure(isFigure),
          m_font(sheet.font),
          m_line(m_font.height()) {
        fitRange();
        layOutAxes();
    }

    QPointF place(double position, double value) const {
        const double from = m_channels.front().position;
        const double width = m_channels.back().position - from;
        const QRectF& area = m_axes.area;
        // A column that was not clustered may lie any way off.
        const double height = std::clamp((value - m_low) / (m_high - m_low), -100.0, 100.0);
        return {std::lerp(area.left() + 4, area.right() - 4,
                          width != 0 ? (position - from) / width : 0.5),
                std::lerp(area.bottom(), area.top(), height)};
    }

    Drawing draw() const {
        Drawing drawing(m_sheet);
        drawAxes(drawing);
        drawKey(drawing);
        drawing.note = note();
        drawing.overlay = [shapes = allShapes(), area = m_axes.area](QPainter& painter) {
            painter.save();
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setClipRect(area, Qt::IntersectClip);
            for (const SpectrumShape& shape : shapes)
                shape.paint(painter);
            painter.restore();
        };
        return drawing;
    }

    /// The nearest within a few lines of text, at the nearest channel.
    std::optional<Hit> hitAt(QPointF position) const {
        const Channels::Channel& channel =
            *std::ranges::min_element(m_channels, {}, [&](const Channels::Channel& one) {
                return std::abs(place(one.position, m_low).x() - position.x());
            });
        std::optional<Hit> hit;
        double least = m_axes.area.contains(position) ? 2 * m_line : 0;
        const auto consider = [&](double value, const ClusterSpectrum* cluster) {
            if (const double gap = std::abs(place(channel.position, value).y() - position.y());
                gap < least) {
                least = gap;
                hit = {channel.column, cluster};
            }
        };
        for (const ClusterSpectrum& cluster : m_plot.clusters)
            consider(cluster.means[channel.column], &cluster);
        if (!m_plot.row.empty())
            consider(m_plot.row[channel.column], nullptr);
        return hit;
    }

private:
    bool hasFew() const { return m_plot.clusters.size() <= fewSpectra; }

    /// The cluster that lies on top of the others.
    std::optional<int> focus() const {
        return m_plot.chosen || hasFew() ? m_plot.chosen : m_plot.clusterOfRow;
    }

    /// Columns that were not clustered do not count. Among few clusters, a choice changes nothing.
    void fitRange() {
        double low = std::numeric_limits<double>::infinity();
        double high = -low;
        const auto take = [&](double value) {
            low = std::isfinite(value) ? std::min(low, value) : low;
            high = std::isfinite(value) ? std::max(high, value) : high;
        };
        for (const auto& [column, position, isClustered] : m_channels) {
            if (!isClustered)
                continue;
            if (!m_plot.row.empty())
                take(m_plot.row[column]);
            for (const auto& [cluster, means, deviations] : m_plot.clusters) {
                take(means[column]);
                if (hasFew() || cluster == focus()) {
                    take(means[column] - deviations[column]);
                    take(means[column] + deviations[column]);
                }
            }
        }
        m_isEmpty = low > high;
        const double air = high > low ? 0.04 * (high - low) : std::max(std::abs(low), 1.0) / 2;
        m_low = m_isEmpty ? 0 : low - air;
        m_high = m_isEmpty ? 1 : high + air;
    }

    /// Those that a figure's key lists.
    std::vector<int> listed() const {
        const double lines = m_sheet.size.height() / (m_line + 2) - 6;
        const bool listsAll = double(m_plot.clusters.size()) <= lines;
        std::vector<int> clusters;
        for (const ClusterSpectrum& spectrum : m_plot.clusters) {
            if (m_isFigure && (listsAll || spectrum.cluster == focus()))
                clusters.push_back(spectrum.cluster);
        }
        return clusters;
    }

    QString keyText(int cluster) const {
        return m_font.elidedText(m_key.title(cluster), Qt::ElideRight, m_sheet.size.width() / 4.0);
    }

    void layOutAxes() {
        const double margin = m_isFigure ? m_line : 0;
        const double top = 2.5 * m_line;
        const double height = m_sheet.size.height() - top - 2.7 * m_line - margin / 2;
        std::vector<Tick>& levels = m_axes.upright.ticks;
        if (!m_isEmpty)
            levels = roundTicks(m_low, m_high, std::max(height / (2.5 * m_line), 4.0));
        m_axes.labelRoom = std::max(widestLabel(levels, m_font), m_font.horizontalAdvance("100"));
        const double left = std::ceil(m_axes.labelRoom) + 8 + 2 * margin;
        double right = 6 + margin;
        for (const int cluster : listed())
            right = std::max(right, m_font.horizontalAdvance(keyText(cluster)) + 3.5 * m_line);
        m_axes.area = {left, top, m_sheet.size.width() - left - right, height};
        m_axes.nameRoom = m_axes.area.size();
        m_axes.across = {ticksAcross(),
                         QString::fromStdString(axisHeading(m_plot.channels.axis, "column"))};
        m_axes.upright.name = m_isFigure ? QObject::tr("Value") : QString();
        for (Tick& tick : m_axes.across.ticks)
            tick.value = place(tick.value, m_low).x();
        for (Tick& tick : levels)
            tick.value = place(0, tick.value).y();
    }

    std::vector<Tick> ticksAcross() const {
        const double width = m_axes.area.width();
        if (m_plot.columnNames.empty())
            return spacedTicks(m_channels.front().position, m_channels.back().position,
                               m_plot.channels.axis.values.empty(), width, 3 * m_line, m_font);
        std::vector<Tick> named;
        named.reserve(m_channels.size());
        for (const auto& [column, position, isClustered] : m_channels)
            named.push_back(
                {position, m_font.elidedText(QString::fromStdString(m_plot.columnNames[column]),
                                             Qt::ElideMiddle, 4 * m_line)});
        const double pitch = width / std::max(1.0, double(named.size()) - 1);
        const int stride = int(std::ceil((widestLabel(named, m_font) + 6) / std::max(pitch, 1e-3)));
        std::erase_if(named, [&](const Tick& tick) { return int(tick.value) % stride != 0; });
        return named;
    }

    void drawAxes(Drawing& drawing) const {
        const QRectF& area = m_axes.area;
        Areas shades{m_sheet.colours->grid};
        for (const auto& [from, to] : m_plot.channels.stretchesLeftOut())
            shades.add({QPointF(place(from, m_low).x(), area.top()),
                        QPointF(place(to, m_low).x(), area.bottom())});
        drawing.layers.emplace_back(std::move(shades));
        m_axes.drawGrid(drawing);
        m_axes.drawLettering(drawing);
        const QPointF corner(snapped(area.left()), snapped(area.bottom()));
        drawing.layers.emplace_back(
            Lines{1,
                  m_sheet.colours->rule,
                  {{corner, {corner.x(), area.top()}}, {corner, {area.right(), corner.y()}}}});
    }

    void drawKey(Drawing& drawing) const {
        const auto add = [&](QPointF at, const QString& text, const QColor& colour, double width) {
            const double y = snapped(at.y());
            drawing.layers.emplace_back(Lines{width, colour, {{at.x(), y, at.x() + m_line, y}}});
            drawing.captions.push_back(
                {text, {at.x() + m_line + 6 + m_font.horizontalAdvance(text) / 2, at.y()}});
        };
        const QRectF& area = m_axes.area;
        if (!m_plot.row.empty()) {
            add({area.left(), area.top() - 0.8 * m_line},
                m_font.elidedText(m_plot.rowName, Qt::ElideMiddle, area.width() - m_line - 6),
                m_sheet.colours->ink, 1);
        }
        for (QPointF at = area.topRight() + QPointF(m_line, m_line / 2);
             const int cluster : listed()) {
            add(at, keyText(cluster), m_key.colour(cluster), 3);
            at.ry() += m_line + 2;
        }
    }

    QString note() const {
        QStringList parts;
        if (std::ssize(m_plot.clusters) < m_plot.k)
            parts << QObject::tr("%1 of %2 clusters")
                         .arg(countText(std::ssize(m_plot.clusters)), countText(m_plot.k));
        if (!m_plot.clusters.empty()) {
            const bool hasBands =
                (hasFew() || focus()) &&
                std::ranges::any_of(m_plot.clusters[0].deviations,
                                    [](double deviation) { return std::isfinite(deviation); });
            parts << (hasBands ? QObject::tr("Mean ± SD") : QObject::tr("Mean"));
        }
        if (!m_plot.steps.empty())
            parts << QString::fromStdString(describeValues(m_plot.steps));
        return parts.join(" · ");
    }

    /// Channels that share a pixel become their lowest and highest point, so a long spectrum is
    /// drawn quickly and loses no peak.
    std::vector<QPolygonF> trace(const auto& valueOf) const {
        const double pixel = m_isFigure ? 0.25 : 1;
        std::vector<QPolygonF> pieces(1);
        QPolygonF shared;
        const auto flush = [&] {
            if (shared.size() > 2) {
                const auto [top, bottom] = std::ranges::minmax(shared, {}, &QPointF::y);
                shared = top.x() < bottom.x() ? QPolygonF{top, bottom} : QPolygonF{bottom, top};
            }
            pieces.back() << std::exchange(shared, {});
        };
        for (const Channels::Channel& channel : m_channels) {
            const double value = valueOf(channel.column);
            if (!std::isfinite(value)) {
                flush();
                pieces.emplace_back();
                continue;
            }
            const QPointF at = place(channel.position, value);
            if (!shared.empty() && at.x() - shared.front().x() >= pixel)
                flush();
            shared << at;
        }
        flush();
        std::erase_if(pieces, std::mem_fn(&QPolygonF::isEmpty));
        return pieces;
    }

    std::vector<QPolygonF> bandOf(const ClusterSpectrum& spectrum) const {
        const auto edge = [&](double side) {
            return trace([&](int column) {
                return spectrum.means[column] + side * spectrum.deviations[column];
            });
        };
        std::vector<QPolygonF> pieces = edge(1);
        const std::vector<QPolygonF> lower = edge(-1);
        for (std::size_t piece = 0; piece < std::min(pieces.size(), lower.size()); ++piece)
            std::ranges::reverse_copy(lower[piece], std::back_inserter(pieces[piece]));
        return pieces;
    }

    /// From back to front.
    std::vector<SpectrumShape> allShapes() const {
        std::vector<SpectrumShape> bands;
        std::vector<SpectrumShape> lines;
        std::vector<SpectrumShape> onTop;
        for (const ClusterSpectrum& spectrum : m_plot.clusters) {
            const QColor colour = m_key.colour(spectrum.cluster);
            const auto line = trace([&](int column) { return spectrum.means[column]; });
            if (spectrum.cluster == focus()) {
                onTop = {{bandOf(spectrum), translucent(colour, 0.35), 0}, {line, colour, 2}};
            } else if (focus()) {
                lines.push_back({line, translucent(colour, hasFew() ? 0.5 : 0.2), 1});
            } else if (hasFew()) {
                bands.push_back({bandOf(spectrum), translucent(colour, 0.2), 0});
                lines.push_back({line, colour, 1.5});
            } else {
                lines.push_back({line, translucent(colour, 0.75), 1});
            }
        }
        if (!m_plot.row.empty())
            onTop.push_back(
                {trace([&](int column) { return m_plot.row[column]; }), m_sheet.colours->ink, 1});
        bands.insert(bands.end(), lines.begin(), lines.end());
        bands.insert(bands.end(), onTop.begin(), onTop.end());
        return bands;
    }

    const SpectraPlot& m_plot;
    const std::vector<Channels::Channel>& m_channels;
    Sheet m_sheet;
    const ClusterKey& m_key;
    bool m_isFigure;
    QFontMetricsF m_font;
    double m_line;
    bool m_isEmpty = true;
    double m_low = 0;
    double m_high = 1;
    FlatAxes m_axes;
};

} // namespace

Drawing SpectraPlot::draw(const Sheet& sheet, const ClusterKey& key, bool isFigure) const {
    return channels.all.empty() ? Drawing(sheet)
                                : SpectraLayout(*this, sheet, key, isFigure).draw();
}

SpectraView::SpectraView() {
    setObjectName("spectra");
    setAccessibleName(tr("Spectra of all clusters"));
    setMinimumSize(200, 9 * fontMetrics().height());
}

QPointF SpectraView::placeOf(double position, double value) const {
    return SpectraLayout(m_plot, sheet(), m_key, false).place(position, value);
}

void SpectraView::setChannels(Channels channels, std::vector<std::string> columnNames) {
    m_plot = {};
    m_plot.channels = std::move(channels);
    m_plot.columnNames = std::move(columnNames);
    redraw();
}

void SpectraView::setSteps(std::string steps) {
    m_plot.steps = std::move(steps);
    redraw();
}

void SpectraView::setClusters(std::vector<ClusterSpectrum> clusters, int k,
                              std::optional<int> chosen, std::optional<int> clusterOfRow) {
    m_plot.clusters = std::move(clusters);
    m_plot.k = k;
    m_plot.chosen = chosen;
    m_plot.clusterOfRow = clusterOfRow;
    m_isReading = false;
    redraw();
}

void SpectraView::setRow(std::optional<std::int64_t> row, std::vector<double> values) {
    m_row = row;
    m_plot.row = std::move(values);
    m_plot.rowName = row ? m_key.rowName(*row) : QString();
    redraw();
}

void SpectraView::setKey(const ClusterKey& key) {
    m_key = key;
    setRow(m_row, m_plot.row);
}

void SpectraView::setReading() {
    m_isReading = true;
    redraw();
}

Drawing SpectraView::draw() const {
    Drawing shown = m_plot.draw(sheet(), m_key, false);
    if (m_isReading)
        shown.note = tr("Reading…");
    return shown;
}

QString SpectraView::toolTipAt(QPoint position) const {
    if (m_plot.channels.all.empty())
        return {};
    const auto hit = SpectraLayout(m_plot, sheet(), m_key, false).hitAt(position);
    if (!hit)
        return {};
    const auto [column, cluster] = *hit;
    const Axis& axis = m_plot.channels.axis;
    const QString channel = !m_plot.columnNames.empty()
                                ? QString::fromStdString(m_plot.columnNames[column])
                            : axis.values.empty() ? tr("column %1").arg(column)
                                                  : QString::number(axis.values[column], 'g', 7) +
                                                        ' ' + QString::fromStdString(axis.unit);
    QString value = briefNumber(cluster ? cluster->means[column] : m_plot.row[column]);
    if (cluster && std::isfinite(cluster->deviations[column]))
        value += " ± " + roughNumber(cluster->deviations[column]);
    return (cluster ? m_key.title(cluster->cluster) : m_plot.rowName) + '\n' + channel.trimmed() +
           ": " + value;
}

void SpectraView::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || m_plot.clusters.empty())
        return;
    const auto hit = SpectraLayout(m_plot, sheet(), m_key, false).hitAt(event->position());
    const std::optional<int> cluster = !hit           ? std::nullopt
                                       : hit->cluster ? hit->cluster->cluster
                                                      : m_plot.clusterOfRow;
    emit clusterClicked(cluster == m_plot.chosen ? std::nullopt : cluster);
}

} // namespace lloydscope
