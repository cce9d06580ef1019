#include "widgets/timeline/Curve.h"

#include "core/data/Text.h"

#include <QFontMetrics>
#include <QObject>

#include <algorithm>
#include <array>
#include <cmath>

namespace lloydscope {
namespace {

/// The air below the lowest value and above the highest, where those are 1 apart.
constexpr double air = 0.09;
constexpr int gap = 8;

/// 0 and powers of ten: 10, 100, 1k and so on.
std::vector<Tick> countTicks(double largest, double count) {
    std::vector<Tick> ticks{{0, "0"}};
    const int stride = std::max(1, int(std::ceil(std::log10(1 + largest) / std::max(count, 1.0))));
    for (int power = stride; power < 15 && std::pow(10.0, power) <= largest; power += stride) {
        constexpr std::array suffixes{"", "k", "M", "G", "T"};
        ticks.push_back(
            {std::pow(10.0, power), "1" + QString(power % 3, '0') + suffixes.at(power / 3)});
    }
    return ticks;
}

/// A curve's axes on one sheet.
struct Plot {
    Plot(const Curve& curve, const Curve::Sheet& sheet)
        : isLogarithmic(curve.scale == Curve::Scale::Counts),
          iterations(double(curve.values.size())),
          lead(curve.firstNumber - 1) {
        std::vector<double> all = curve.values;
        for (const Curve::Series& series : curve.series) {
            all.insert(all.end(), series.values.begin(), series.values.end());
            iterations = std::max(iterations, double(series.values.size()));
        }
        if (!all.empty()) {
            low = curve.scale == Curve::Scale::Linear ? std::ranges::min(all) : 0;
            high = std::ranges::max(all);
            if (high == low)
                high = low > 0 ? 2 * low : 1;
        }
        const QFontMetrics metrics(sheet.font);
        const int line = metrics.height();
        const int names = sheet.isFigure ? 2 * line : 0;
        const double count = (sheet.size.height() - 30.0) / (sheet.isFigure ? 3 * line : line + 3);
        const double slack = air * (high - low);
        if (iterations > 0)
            levels = isLogarithmic ? countTicks(high, count)
                                   : roundTicks(low < 0 ? low - slack : std::max(0.0, low - slack),
                                                high + slack, count);
        // Never narrower than "100k", so that the curve does not jump about as it grows.
        int widest = metrics.horizontalAdvance("100k");
        for (const Tick& level : levels)
            widest = std::max(widest, metrics.horizontalAdvance(level.label));
        area = QRect(QPoint(), sheet.size)
                   .marginsRemoved({widest + gap + names, gap + names / 4, gap + names / 2,
                                    line + gap + names});
    }

    QPointF place(double iteration, double value) const {
        const double height =
            isLogarithmic ? std::log1p(value) / std::log1p(high) : (value - low) / (high - low);
        return {std::lerp(area.left() + gap, area.right() - gap,
                          (iteration - 1) / std::max(iterations - 1, 1.0)),
                std::lerp(area.bottom(), area.top(), (height + air) / (1 + 2 * air))};
    }

    bool isLogarithmic;
    double iterations;
    double lead;
    double low = 0;
    double high = 1;
    std::vector<Tick> levels;
    QRectF area;
};

/// The middle of the pixel, where a thin line is sharp.
double snapped(double position) {
    return std::floor(position) + 0.5;
}

void drawAxes(Drawing& drawing, const Plot& plot) {
    const QFontMetrics metrics(drawing.font);
    const QRectF& area = plot.area;
    Lines grid{1, drawing.colours->grid};
    for (const Tick& level : plot.levels) {
        const double y = snapped(plot.place(1, level.value).y());
        grid.lines.emplace_back(area.left(), y, area.right(), y);
        drawing.captions.push_back(
            {level.label, {area.left() - gap - metrics.horizontalAdvance(level.label) / 2.0, y}});
    }
    const QPointF corner(snapped(area.left()), snapped(area.bottom()));
    Lines rules{1,
                drawing.colours->rule,
                {{corner, {corner.x(), area.top()}}, {corner, {area.right(), corner.y()}}}};
    for (const Tick& step :
         roundTicks(1 + plot.lead, plot.iterations + plot.lead, area.width() / 55, 1)) {
        const double x = snapped(plot.place(step.value - plot.lead, 0).x());
        rules.lines.emplace_back(x, corner.y(), x, corner.y() + 4);
        drawing.captions.push_back(
            {step.label,
             {std::min(x, drawing.size.width() - metrics.horizontalAdvance(step.label) / 2.0),
              area.bottom() + 5 + metrics.height() / 2.0}});
    }
    drawing.layers.emplace_back(std::move(grid));
    drawing.layers.emplace_back(std::move(rules));
}

void drawThreshold(Drawing& drawing, const Plot& plot, double threshold) {
    const double y = snapped(plot.place(1, threshold).y());
    Lines dashes{1, drawing.colours->errorInk};
    for (int x = int(plot.area.left()); x + 4 < plot.area.right(); x += 9)
        dashes.lines.emplace_back(x, y, x + 4, y);
    // Its key goes to the upper right, which a falling curve leaves free.
    const QFontMetrics metrics(drawing.font);
    const QString text =
        QObject::tr("stops at %1").arg(formatCount(std::int64_t(threshold)).c_str());
    const int width = metrics.horizontalAdvance(text);
    const QPointF centre(plot.area.right() - 2 * gap - width / 2.0,
                         snapped(plot.area.top() + metrics.height() / 2.0));
    for (int dash = 0; dash < 3; ++dash) {
        const double x = std::floor(centre.x() - width / 2.0) - 6 - 9 * dash;
        dashes.lines.emplace_back(x - 4, centre.y(), x, centre.y());
    }
    drawing.layers.emplace_back(std::move(dashes));
    drawing.captions.push_back({text, centre});
}

void drawValues(Drawing& drawing, const Plot& plot, const std::vector<double>& values,
                const QColor& colour, bool isStrong) {
    Lines line{isStrong ? 2.0 : 1.0, colour};
    Dots dots{{isStrong ? 7.0 : 4.0}};
    QPointF from = plot.place(1, values.front());
    for (std::size_t index = 0; index < values.size(); ++index) {
        const QPointF to = plot.place(double(index + 1), values[index]);
        if ((to - from).manhattanLength() > 1 || index + 1 == values.size())
            line.lines.emplace_back(std::exchange(from, to), to);
        if (plot.iterations * 14 < plot.area.width() || values.size() == 1)
            dots.add(to, colour.rgb());
    }
    drawing.layers.emplace_back(std::move(line));
    drawing.layers.emplace_back(std::move(dots));
}

/// The key goes to the upper right, which falling curves leave free.
void drawSeries(Drawing& drawing, const Plot& plot, const std::vector<Curve::Series>& all) {
    for (const Curve::Series& series : all)
        drawValues(drawing, plot, series.values, series.colour, !series.name.isEmpty());
    const QFontMetrics metrics(drawing.font);
    const auto nameOf = [](const Curve::Series& series) {
        return series.name.isEmpty() ? QObject::tr("other runs") : series.name;
    };
    double left = plot.area.right();
    for (const Curve::Series& series : all)
        left = std::min(left, plot.area.right() - gap - metrics.horizontalAdvance(nameOf(series)));
    double y = plot.area.top() + metrics.height() / 2.0;
    for (auto series = all.rbegin(); series != all.rend(); ++series, y += metrics.height() + 2) {
        const bool isRest = series->name.isEmpty();
        const QString name = nameOf(*series);
        const double width = metrics.horizontalAdvance(name);
        drawing.layers.emplace_back(Lines{isRest ? 1.0 : 3.0,
                                          series->colour,
                                          {{left - 3 * gap, snapped(y), left - gap, snapped(y)}}});
        drawing.captions.push_back({name, {left + width / 2, y}});
        if (isRest)
            break;
    }
}

} // namespace

Drawing Curve::draw(const Sheet& sheet) const {
    Drawing drawing;
    drawing.size = sheet.size;
    drawing.font = sheet.font;
    drawing.colours = sheet.colours;
    const Plot plot(*this, sheet);
    drawAxes(drawing, plot);
    if (sheet.isFigure) {
        const double line = QFontMetrics(sheet.font).height();
        drawing.captions.push_back({title, {line, plot.area.center().y()}, -90, true});
        drawing.captions.push_back({QObject::tr("Iteration"),
                                    {plot.area.center().x(), sheet.size.height() - 1.2 * line},
                                    0,
                                    true});
    }
    drawSeries(drawing, plot, series);
    if (values.empty())
        return drawing;
    if (threshold && *threshold <= plot.high)
        drawThreshold(drawing, plot, *threshold);

    drawValues(drawing, plot, values, sheet.colours->accent, true);
    Dots marks{{10, 1.2}};
    for (const int iteration : marked)
        marks.add(plot.place(iteration, values.at(iteration - 1)), sheet.colours->errorInk.rgb());
    drawing.layers.emplace_back(std::move(marks));
    if (cursor >= 1 && cursor <= std::ssize(values) && !sheet.isFigure) {
        const QPointF at = plot.place(cursor, values[cursor - 1]);
        const double x = snapped(at.x());
        drawing.layers.emplace_back(
            Lines{1, sheet.colours->faintInk, {{x, plot.area.top(), x, plot.area.bottom()}}});
        drawing.layers.emplace_back(Dots{{11}, {at}, {sheet.colours->ink.rgb()}});
    }
    return drawing;
}

QPointF Curve::place(const Sheet& sheet, double iteration, double value) const {
    return Plot(*this, sheet).place(iteration, value);
}

} // namespace lloydscope
