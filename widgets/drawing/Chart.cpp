#include "widgets/drawing/Chart.h"

#include "widgets/drawing/Axes.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace lloydscope {
namespace {

/// A chart laid out on one sheet.
class Plot {
public:
    Plot(const Chart& chart, const Sheet& sheet, bool isFigure)
        : m_chart(chart),
          m_sheet(sheet),
          m_isFigure(isFigure),
          m_font(sheet.font),
          m_line(m_font.height()),
          m_markScale(std::max(1.0, std::round(m_line / 8) / 2)) {
        fitRanges();
        layOutAxes();
    }

    QPointF place(QPointF point) const {
        const double width = m_x.to != m_x.from ? m_x.to - m_x.from : 1;
        const double height = m_chart.yScale == Chart::Scale::Counts
                                  ? std::log1p(point.y()) / std::log1p(m_y.to)
                                  : (point.y() - m_y.from) / (m_y.to - m_y.from);
        const double x = point.x() < 1 && m_chart.leadIn.steps > 0
                             ? 1 + (point.x() - 1) * m_leadInPitch
                             : point.x();
        const QRectF& area = m_axes.area;
        return {std::lerp(area.left() + gap, area.right() - gap, (x - m_x.from) / width),
                std::lerp(area.bottom(), area.top(), (height + air) / (1 + 2 * air))};
    }

    Drawing draw(bool hasCursor) const {
        Drawing drawing(m_sheet);
        drawAxes(drawing);
        drawLeadIn(drawing);
        const Chart::Limit* limit = nullptr;
        if (const auto& wanted = m_chart.limit; wanted && m_mostPoints > 0 && wanted->y <= m_y.to) {
            limit = &*wanted;
            drawing.layers.emplace_back(
                dashes(m_axes.area.left(), m_axes.area.right(), place({0, limit->y}).y()));
        }
        for (const Chart::Series& series : m_chart.series)
            drawSeries(drawing, series);
        Dots marks{{10 * m_markScale, 1.2}};
        for (const QPointF& point : m_chart.marks)
            marks.add(place(point), m_sheet.colours->errorInk.rgb());
        drawing.layers.emplace_back(std::move(marks));
        drawKey(drawing, limit);
        if (m_isFigure)
            drawing.note = m_chart.note;
        if (hasCursor && !m_chart.isEmpty())
            drawCursor(drawing);
        return drawing;
    }

private:
    /// The room below the lowest value and above the highest, where those are 1 apart.
    static constexpr double air = 0.09;
    static constexpr double gap = 8;

    void fitRanges() {
        constexpr double endless = std::numeric_limits<double>::infinity();
        Chart::Range x{endless, -endless};
        Chart::Range y = x;
        for (const Chart::Series& series : m_chart.series) {
            if (series.dotsStarts)
                m_mostPoints = std::max(m_mostPoints, series.points.size());
            for (const QPointF& point : series.points) {
                x = {std::min(x.from, point.x()), std::max(x.to, point.x())};
                if (std::isfinite(point.y()))
                    y = {std::min(y.from, point.y()), std::max(y.to, point.y())};
            }
        }
        if (const int steps = m_chart.leadIn.steps; steps > 0) {
            const double room = (x.to - x.from) * m_chart.leadIn.share / (1 - m_chart.leadIn.share);
            m_leadInPitch = room > 0 ? std::min(room / steps, 1.0) : 1;
            x.from -= steps * m_leadInPitch;
        }
        m_x = m_chart.xRange.value_or(x.from <= x.to ? x : m_x);
        m_y = m_chart.yRange.value_or(y.from <= y.to ? y : m_y);
        if (m_chart.yScale != Chart::Scale::Linear)
            m_y.from = 0;
        if (m_y.to == m_y.from)
            m_y.to = m_y.from > 0 ? 2 * m_y.from : 1;
    }

    void layOutAxes() {
        const bool namesX = m_isFigure || m_chart.namesXOnScreen;
        const double top = gap + (m_chart.hasKeyAbove ? 1.2 * m_line : 0) + figureMargin();
        const double bottom = m_line + gap + (namesX ? 1.2 * m_line : 0) + figureMargin() / 2;
        const double height = m_sheet.size.height() - top - bottom;
        std::vector<Tick>& levels = m_axes.upright.ticks;
        const double pitch = std::clamp(height / 10, m_line + 3, 3 * m_line);
        if (m_mostPoints > 0)
            levels = yTicks(std::max(height / pitch, 2.0));
        // Never narrower than "100k", so that a curve does not jump about as it grows.
        m_axes.labelRoom = std::max(widestLabel(levels, m_font), m_font.horizontalAdvance("100k"));
        const double left = std::ceil(m_axes.labelRoom) + gap + 2 * figureMargin();
        m_axes.area = {left, top, m_sheet.size.width() - left - gap - figureMargin(), height};
        m_axes.nameRoom = m_axes.area.size();
        m_axes.across.name = namesX ? m_chart.xName : QString();
        m_axes.upright.name = m_isFigure ? m_chart.yName : QString();

        const double width = m_axes.area.width();
        if (m_mostPoints > 0) {
            m_axes.across.ticks =
                spacedTicks(m_x.from, m_x.to, m_chart.isXWhole, width,
                            std::clamp(width / 8, 2 * m_line, 3.5 * m_line), m_font);
        }
        if (m_chart.leadIn.steps > 0) {
            std::vector<Tick>& ticks = m_axes.across.ticks;
            std::erase_if(ticks, [](const Tick& tick) { return tick.value < 1; });
            if (ticks.empty())
                ticks.push_back({1, "1"});
        }
        for (Tick& tick : m_axes.across.ticks)
            tick.value = place({tick.value, 0}).x();
        for (Tick& tick : levels)
            tick.value = place({0, tick.value}).y();
    }

    double figureMargin() const { return m_isFigure ? m_line : 0; }

    std::vector<Tick> yTicks(double count) const {
        if (m_chart.yScale == Chart::Scale::Counts)
            return countTicks(m_y.to, count);
        const double slack = air * (m_y.to - m_y.from);
        return roundTicks(m_y.from < 0 ? m_y.from - slack : std::max(0.0, m_y.from - slack),
                          m_y.to + slack, count);
    }

    QColor colourOf(const Chart::Colour& colour) const {
        const auto* fixed = std::get_if<QColor>(&colour);
        return fixed ? *fixed : m_sheet.colours->*std::get<1>(colour);
    }

    void drawAxes(Drawing& drawing) const {
        const QRectF& area = m_axes.area;
        Areas shades{m_sheet.colours->grid};
        for (const auto& [from, to] : m_chart.shaded) {
            shades.add({QPointF(place({from, 0}).x(), area.top()),
                        QPointF(place({to, 0}).x(), area.bottom())});
        }
        if (m_chart.leadIn.steps > 0)
            shades.add(leadInArea());
        drawing.layers.emplace_back(std::move(shades));
        m_axes.drawGrid(drawing);
        m_axes.drawLettering(drawing);
        const QPointF corner(snapped(area.left()), snapped(area.bottom()));
        Lines rules{1,
                    m_sheet.colours->rule,
                    {{corner, {corner.x(), area.top()}}, {corner, {area.right(), corner.y()}}}};
        for (const Tick& tick : m_axes.across.ticks)
            rules.lines.emplace_back(snapped(tick.value), corner.y(), snapped(tick.value),
                                     corner.y() + 3);
        drawing.layers.emplace_back(std::move(rules));
    }

    QRectF leadInArea() const {
        return {m_axes.area.topLeft(), QPointF(place({0.5, 0}).x(), m_axes.area.bottom())};
    }

    /// Its steps have no value, so they stand on the axis.
    void drawLeadIn(Drawing& drawing) const {
        const auto& [steps, name, share] = m_chart.leadIn;
        if (steps == 0)
            return;
        const QRectF area = leadInArea();
        Dots stops{{std::clamp(area.width() / steps - 2, 2.0, 6 * m_markScale)}};
        for (int x = 1 - steps; x < 1; ++x)
            stops.add({place({double(x), 0}).x(), area.bottom()}, m_sheet.colours->faintInk.rgb());
        drawing.layers.emplace_back(std::move(stops));
        if (m_font.horizontalAdvance(name) < area.width())
            drawing.captions.push_back({name, {area.center().x(), area.top() + 0.7 * m_line}});
    }

    Lines dashes(double left, double right, double y) const {
        Lines lines{1, m_sheet.colours->errorInk};
        for (int x = int(left); x + 4 <= right; x += 9)
            lines.lines.emplace_back(x, snapped(y), x + 4, snapped(y));
        return lines;
    }

    /// Points that share half a pixel become one upright stroke, so a long series is drawn quickly
    /// and loses no peak. Points get dots if there is room for them, or if no line would show them.
    void drawSeries(Drawing& drawing, const Chart::Series& series) const {
        const QRectF& area = m_axes.area;
        const std::vector<QPointF>& points = series.points;
        const auto isGap = [&](std::int64_t index) {
            return index < 0 || index >= std::ssize(points) || !std::isfinite(points[index].y());
        };
        const bool hasRoom = 14 * m_markScale * double(m_mostPoints) < area.width();
        Lines line{(series.isThin ? 1 : 2) * m_markScale, colourOf(series.colour)};
        Dots dots{{(series.isThin ? 4 : 7) * m_markScale}};
        QPointF last;
        QLineF stroke;
        for (std::int64_t index = 0; index < std::ssize(points); ++index) {
            if (isGap(index))
                continue;
            const QPointF at = place(points[index]);
            if (isGap(index - 1)) {
                stroke = {at, at};
            } else if (at.x() - stroke.x1() < 0.5) {
                stroke.setLine(stroke.x1(), std::min(stroke.y1(), at.y()), stroke.x1(),
                               std::max(stroke.y2(), at.y()));
            } else {
                line.add(stroke.p1(), stroke.p2(), area);
                line.add(last, at, area);
                stroke = {at, at};
            }
            if (isGap(index + 1))
                line.add(stroke.p1(), stroke.p2(), area);
            if ((hasRoom || (isGap(index - 1) && isGap(index + 1))) && area.contains(at) &&
                (series.dotsStarts || !isGap(index - 1)))
                dots.add(at, line.colour.rgb());
            last = at;
        }
        std::erase_if(line.lines, std::mem_fn(&QLineF::isNull));
        drawing.layers.emplace_back(std::move(line));
        drawing.layers.emplace_back(std::move(dots));
    }

    /// A key lies at the top right, or as far left of there as it takes to clear the marks.
    double keyLeft(double width) const {
        const QRectF& area = m_axes.area;
        const double usual = area.right() - 2 * gap - 2 - width;
        double left = usual;
        for (const QPointF& mark : m_chart.marks | std::views::reverse) {
            const QPointF at = place(mark);
            if (at.y() < area.top() + m_line + gap && at.x() > left - gap)
                left = std::min(left, at.x() - 2 * gap - width);
        }
        return left == usual || left > place({1, 0}).x() + 2 * gap ? left : usual;
    }

    void drawKey(Drawing& drawing, const Chart::Limit* limit) const {
        struct Entry {
            QString name;
            QColor colour;
            /// 0 for the limit's dashes.
            double width;

            bool operator==(const Entry&) const = default;
        };
        std::vector<Entry> entries;
        if (limit)
            entries.push_back({limit->name, {}, 0});
        for (const Chart::Series& series : m_chart.series) {
            if (!series.name.isEmpty())
                entries.push_back(
                    {series.name, colourOf(series.colour), series.isThin ? 1.0 : 3.0});
        }
        entries.erase(std::unique(entries.begin(), entries.end()), entries.end());

        constexpr double sample = 22;
        const QRectF& area = m_axes.area;
        QPointF at(area.left(), area.top() - 0.8 * m_line);
        if (!m_chart.hasKeyAbove) {
            // A column starts with the series that lies on top.
            std::ranges::reverse(entries);
            double widest = 0;
            for (const Entry& entry : entries)
                widest = std::max(widest, m_font.horizontalAdvance(entry.name));
            at = {keyLeft(sample + 6 + widest), area.top() + m_line / 2};
        }
        for (const auto& [name, colour, width] : entries) {
            const double y = snapped(at.y());
            const double right = at.x() + sample;
            drawing.layers.emplace_back(width > 0 ? Lines{width, colour, {{at.x(), y, right, y}}}
                                                  : dashes(at.x(), right, y));
            const double length = m_font.horizontalAdvance(name);
            drawing.captions.push_back({name, {right + 6 + length / 2, at.y()}});
            at += m_chart.hasKeyAbove ? QPointF(sample + length + 18, 0) : QPointF(0, m_line + 2);
        }
    }

    void drawCursor(Drawing& drawing) const {
        const std::vector<QPointF>& points = m_chart.series.front().points;
        const auto current = std::ranges::find_if(
            points, [this](const QPointF& point) { return point.x() == m_chart.cursor; });
        const double x = m_chart.cursor.value_or(1);
        const bool isInLeadIn = x < 1 && m_chart.leadIn.steps > 0;
        if (current == points.end() && !isInLeadIn)
            return;
        const QPointF at =
            isInLeadIn ? QPointF(place({x, 0}).x(), m_axes.area.bottom()) : place(*current);
        const QLineF line(snapped(at.x()), m_axes.area.top(), snapped(at.x()),
                          m_axes.area.bottom());
        drawing.layers.emplace_back(Lines{1, m_sheet.colours->faintInk, {line}});
        drawing.layers.emplace_back(Dots{{11 * m_markScale}, {at}, {m_sheet.colours->ink.rgb()}});
    }

    const Chart& m_chart;
    Sheet m_sheet;
    bool m_isFigure;
    QFontMetricsF m_font;
    double m_line;
    /// Large letters, as for a projector, come with large lines and dots.
    double m_markScale;
    Chart::Range m_x{0, 1};
    Chart::Range m_y{0, 1};
    /// How far apart the steps of the lead-in are drawn, in units of x.
    double m_leadInPitch = 1;
    /// Of one series.
    std::size_t m_mostPoints = 0;
    FlatAxes m_axes;
};

} // namespace

Drawing Chart::drawFigure(const Sheet& sheet) const {
    return Plot(*this, sheet, true).draw(false);
}

Drawing Chart::drawFrame(const Sheet& sheet) const {
    return Plot(*this, sheet, true).draw(true);
}

ChartView::ChartView(const char* name, const QString& accessibleName) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setMinimumSize(200, 70);
    setFocusPolicy(Qt::ClickFocus);
}

void ChartView::setChart(Chart chart) {
    m_chart = std::move(chart);
    const bool hasChoice = m_isChoosable && !m_chart.isEmpty() &&
                           m_chart.leadIn.steps + std::ssize(m_chart.series.front().points) > 1;
    setCursor(hasChoice ? Qt::SizeHorCursor : Qt::ArrowCursor);
    redraw();
}

QPointF ChartView::placeOf(double x, double y) const {
    return Plot(m_chart, sheet(), false).place({x, y});
}

Drawing ChartView::draw() const {
    return Plot(m_chart, sheet(), false).draw(true);
}

QString ChartView::toolTipAt(QPoint position) const {
    return m_describe && !m_chart.isEmpty() ? m_describe(pointAt(position.x())) : QString();
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    if (m_isChoosable && event->buttons().testFlag(Qt::LeftButton) && !m_chart.isEmpty())
        emit pointChosen(pointAt(event->position().x()));
}

int ChartView::pointAt(double x) const {
    const Plot plot(m_chart, sheet(), false);
    const int steps = m_chart.leadIn.steps;
    std::vector<QPointF> points = m_chart.series.front().points;
    for (int step = 0; step < steps; ++step)
        points.emplace(points.begin(), -step, 0);
    const auto distance = [&](const QPointF& point) { return std::abs(plot.place(point).x() - x); };
    return int(std::ranges::min_element(points, {}, distance) - points.begin()) - steps;
}

} // namespace lloydscope
