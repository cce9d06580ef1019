#include "widgets/markers/MarkerPlots.h"

#include "core/analysis/RowField.h"
#include "widgets/drawing/Axes.h"

#include <cmath>
#include <ranges>
#include <utility>

namespace lloydscope {
namespace {

struct DotGrid {
    DotGrid(const DotPlot& plot, const Sheet& sheet) : font(sheet.font), line(font.height()) {
        const int k = int(plot.table->groups.size());
        for (int cluster = 0; cluster < std::min(k, 100); ++cluster)
            labelWidth = std::max(labelWidth, font.horizontalAdvance(plot.key.label(cluster)));
        labelWidth = std::min(labelWidth, 0.3 * sheet.size.width());
        area.setLeft(labelWidth + 2 * line);
        area.setRight(std::max(sheet.size.width() - line / 2, area.left() + line));
        const int room = std::max(1, int(area.width() / line));
        columns = plot.columns;
        const int each = std::clamp(room / k, 1, 5);
        for (int cluster = 0; cluster < k && plot.columns.empty() && std::ssize(columns) < room;
             ++cluster) {
            const MarkerTable::Group& group = plot.table->groups[cluster];
            for (int taken = 0; const int column : group.ranking) {
                if (taken == each || group.byColumn[column].score <= 0)
                    break;
                if (std::ranges::count(columns, column) == 0) {
                    columns.push_back(column);
                    ++taken;
                }
            }
        }
        isCut = std::ssize(columns) > room;
        columns.resize(std::min<std::size_t>(columns.size(), room));
        for (const int column : columns)
            nameWidth = std::max(nameWidth, font.horizontalAdvance(plot.names[column]));
        nameWidth = std::min(nameWidth, 0.25 * sheet.size.height());
        area.setTop(2.2 * line);
        area.setBottom(std::max(sheet.size.height() - nameWidth - line, area.top() + line));
        clusters = std::clamp(int(area.height() / (0.8 * line)), 1, k);
        isCut |= clusters < k;
        cell = {std::min(area.width() / std::max(1.0, double(columns.size())), 3 * line),
                std::min(area.height() / clusters, 3 * line)};
        area.setSize({cell.width() * double(columns.size()), cell.height() * clusters});
    }

    QPointF centre(int cluster, int place) const {
        return area.topLeft() +
               QPointF((place + 0.5) * cell.width(), (cluster + 0.5) * cell.height());
    }

    QFontMetricsF font;
    double line;
    double labelWidth = 0;
    double nameWidth = 0;
    QRectF area;
    QSizeF cell;
    std::vector<int> columns;
    int clusters = 0;
    bool isCut = false;
};

void addDot(Drawing& drawing, QPointF centre, double diameter, QRgb colour) {
    Dots dot{{diameter}};
    dot.add(centre, colour);
    drawing.layers.emplace_back(std::move(dot));
}

QRgb shadeOf(double strength, const theme::Colours& colours) {
    return blend(colours.rule.rgb(), colours.strongAccent.rgb(), float(strength));
}

void drawDotKey(Drawing& drawing, const DotGrid& grid, double fullDiameter) {
    double x = grid.line / 2;
    const double y = grid.line;
    const auto write = [&](const QString& text) {
        const double width = grid.font.horizontalAdvance(text);
        drawing.captions.push_back({text, {x + width / 2, y}});
        x += width + grid.line / 3;
    };
    const auto show = [&](double diameter, QRgb colour) {
        addDot(drawing, {x + diameter / 2, y}, diameter, colour);
        x += diameter + grid.line / 4;
    };
    for (const int percent : {25, 100}) {
        show(fullDiameter * std::sqrt(percent / 100.0), drawing.colours->faintInk.rgb());
        write(percent == 100 ? QObject::tr("100 % of rows") : "25 %");
    }
    x += grid.line;
    write(QObject::tr("Mean: low"));
    for (const double strength : {0.0, 0.5, 1.0})
        show(0.7 * grid.line, shadeOf(strength, *drawing.colours));
    write(QObject::tr("high"));
}

} // namespace

Drawing DotPlot::draw(const Sheet& sheet) const {
    Drawing drawing(sheet);
    if (!table)
        return drawing;
    const DotGrid grid(*this, sheet);
    const double fullDiameter =
        0.92 * std::min({grid.cell.width(), grid.cell.height(), 1.4 * grid.line});
    Lines rules{1, sheet.colours->grid};
    for (int cluster = 0; cluster < grid.clusters; ++cluster) {
        const double y = snapped(grid.centre(cluster, 0).y());
        rules.lines.emplace_back(grid.area.left(), y, grid.area.right(), y);
        const QString label =
            grid.font.elidedText(key.label(cluster), Qt::ElideRight, grid.labelWidth + 1);
        const double end = grid.area.left() - 1.3 * grid.line;
        drawing.captions.push_back(
            {label, {end - grid.font.horizontalAdvance(label) / 2, y}, 0, true});
        addDot(drawing, {grid.area.left() - 0.7 * grid.line, y}, 0.6 * grid.line,
               key.colour(cluster).rgb());
    }
    drawing.layers.emplace_back(std::move(rules));
    for (int place = 0; const int column : grid.columns) {
        const auto meanOf = [&](const MarkerTable::Group& group) {
            return group.byColumn[column].mean;
        };
        const auto [least, most] =
            std::ranges::minmax(table->groups | std::views::transform(meanOf));
        for (int cluster = 0; cluster < grid.clusters; ++cluster) {
            const Marker& marker = table->groups[cluster].byColumn[column];
            const double strength = most > least ? (marker.mean - least) / (most - least) : 0;
            if (const double diameter = fullDiameter * std::sqrt(marker.share); diameter >= 1)
                addDot(drawing, grid.centre(cluster, place), diameter,
                       shadeOf(strength, *sheet.colours));
        }
        const QString name =
            grid.font.elidedText(names[column], Qt::ElideRight, grid.nameWidth + 1);
        const double y = grid.area.bottom() + grid.line / 3 + grid.font.horizontalAdvance(name) / 2;
        drawing.captions.push_back({name, {grid.centre(0, place++).x(), y}, -90, true});
    }
    drawDotKey(drawing, grid, fullDiameter);
    if (grid.isCut)
        drawing.note = QObject::tr("Only the first that fit");
    return drawing;
}

std::optional<std::pair<int, int>> DotPlot::dotAt(const Sheet& sheet, QPointF position) const {
    if (!table)
        return std::nullopt;
    const DotGrid grid(*this, sheet);
    const int place = int(std::floor((position.x() - grid.area.left()) / grid.cell.width()));
    const int cluster = int(std::floor((position.y() - grid.area.top()) / grid.cell.height()));
    if (place < 0 || place >= std::ssize(grid.columns) || cluster < 0 || cluster >= grid.clusters)
        return std::nullopt;
    return std::pair(cluster, grid.columns[place]);
}

Violins::Violins(QString name, const Annotation& values, std::span<const std::int32_t> labels,
                 int k)
    : title(std::move(name)), widths(k), means(k) {
    const ValueSpread spread(values);
    low = spread.minimum;
    high = spread.maximum > low ? spread.maximum : low + 1 + std::abs(low);
    std::vector<double> counts(k);
    for (std::int64_t row = 0; row < values.size(); ++row) {
        if (const double value = values.number(row); std::isfinite(value)) {
            ++widths[labels[row]].at(std::lround((value - low) / (high - low) * (levels - 1)));
            means[labels[row]] += value;
            ++counts[labels[row]];
        }
    }
    for (int cluster = 0; cluster < k; ++cluster) {
        means[cluster] /= counts[cluster];
        // Fewer rows need more smoothing.
        const double reach = std::max(1.0, 6 / std::pow(std::max(1.0, counts[cluster]), 0.2));
        const std::array<double, levels> raw = std::exchange(widths[cluster], {});
        for (int level = 0; level < levels; ++level) {
            for (int other = 0; other < levels; ++other)
                widths[cluster].at(level) +=
                    raw.at(other) * std::exp(-std::pow((level - other) / reach, 2) / 2);
        }
        const double widest = std::max(1e-9, std::ranges::max(widths[cluster]));
        for (double& width : widths[cluster])
            width /= widest;
    }
}

Drawing Violins::draw(const Sheet& sheet, const ClusterKey& key) const {
    Drawing drawing(sheet);
    if (widths.empty())
        return drawing;
    const QFontMetricsF font(sheet.font);
    const double line = font.height();
    const double height = std::max(line, sheet.size.height() - 3.7 * line);
    const std::vector<Tick> ticks = roundTicks(low, high, std::max(2.0, height / (2.5 * line)));
    const double left = widestLabel(ticks, font) + line;
    const QRectF area(left, 2 * line, std::max(line, sheet.size.width() - left - line / 2), height);
    const auto yOf = [&](double value) {
        return area.bottom() - (value - low) / (high - low) * area.height();
    };
    Lines rules{1, sheet.colours->grid};
    for (const auto& [value, label] : ticks) {
        rules.lines.emplace_back(area.left(), snapped(yOf(value)), area.right(),
                                 snapped(yOf(value)));
        drawing.captions.push_back(
            {label, {left - line / 3 - font.horizontalAdvance(label) / 2, yOf(value)}});
    }
    drawing.layers.emplace_back(std::move(rules));
    drawing.captions.push_back(
        {font.elidedText(title, Qt::ElideRight, area.width()), {area.center().x(), line}, 0, true});

    const int shown = std::clamp(int(area.width() / (1.3 * line)), 1, int(widths.size()));
    const double step = area.width() / shown;
    const double half = std::min(0.45 * step, 2.5 * line);
    Lines marks{1.5, sheet.colours->ink};
    for (int cluster = 0; cluster < shown; ++cluster) {
        const double x = area.left() + (cluster + 0.5) * step;
        Areas body{key.colour(cluster)};
        const auto edge = [&](int level, int side) {
            return QPointF(x + side * std::max(0.5, half * widths[cluster].at(level)),
                           area.bottom() - area.height() * level / (levels - 1));
        };
        for (int level = 0; level + 1 < levels; ++level) {
            // The slices overlap, so that no seam shows between them.
            const QPointF overlap(0, level > 0 ? 0.7 : 0);
            if (widths[cluster].at(level) > 0.004)
                body.corners.push_back({edge(level, -1) + overlap, edge(level, 1) + overlap,
                                        edge(level + 1, 1), edge(level + 1, -1)});
        }
        drawing.layers.emplace_back(std::move(body));
        if (const double y = yOf(means[cluster]); std::isfinite(y))
            marks.lines.emplace_back(x - half / 2, y, x + half / 2, y);
        const QString label = key.label(cluster);
        const QString brief = key.hasNumbers ? QString::number(cluster)
                                             : font.elidedText(label, Qt::ElideRight, step - 4);
        drawing.captions.push_back({font.horizontalAdvance(label) < step - 4 ? label : brief,
                                    {x, area.bottom() + 0.8 * line},
                                    0,
                                    true});
    }
    drawing.layers.emplace_back(std::move(marks));
    if (shown < std::ssize(widths))
        drawing.note = QObject::tr("Only the first that fit");
    return drawing;
}

} // namespace lloydscope
