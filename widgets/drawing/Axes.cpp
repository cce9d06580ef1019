#include "widgets/drawing/Axes.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lloydscope {
namespace {

int decade(double value) {
    return int(std::floor(std::log10(value) + 1e-9));
}

QString label(double value, double step, double largest) {
    if (value == 0)
        return "0";
    const int digits = decade(largest) - decade(step);
    const bool isLong = (largest >= 1e6 && digits < 4) || largest >= 1e13 || largest < 1e-3;
    if (!isLong)
        return QString::number(value, 'f', std::max(0, -decade(step)));
    return QString::number(value, 'e', std::max(0, decade(std::abs(value)) - decade(step)))
        .replace("e+0", "e")
        .replace("e+", "e")
        .replace("e-0", "e-");
}

} // namespace

std::vector<Tick> roundTicks(double low, double high, double count, double minimumStep) {
    const double largest = std::max(std::abs(low), std::abs(high));
    const double least = std::max((high - low) / std::max(count, 1.0), minimumStep);
    if (!std::isfinite(least) || !(least > largest * 1e-15))
        return {};
    const double power = std::pow(10.0, decade(least));
    const double ratio = least / power;
    const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);

    std::vector<Tick> ticks;
    for (auto index = std::int64_t(std::ceil(low / step)); double(index) * step <= high; ++index)
        ticks.push_back({double(index) * step, label(double(index) * step, step, largest)});
    return ticks;
}

std::vector<Tick> spacedTicks(double from, double to, bool isWhole, double pixels, double gap,
                              const QFontMetricsF& font) {
    const auto spaced = [&](double distance) {
        return roundTicks(std::min(from, to), std::max(from, to), std::max(pixels / distance, 2.0),
                          isWhole ? 1 : 0);
    };
    const std::vector<Tick> ticks = spaced(gap);
    const double needed = widestLabel(ticks, font) + gap / 3.5;
    return spaced(std::max(gap, needed));
}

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

double widestLabel(const std::vector<Tick>& ticks, const QFontMetricsF& font) {
    double width = 0;
    for (const Tick& tick : ticks)
        width = std::max(width, font.horizontalAdvance(tick.label));
    return width;
}

void FlatAxes::drawGrid(Drawing& drawing) const {
    Lines grid{1, drawing.colours->grid};
    for (const Tick& tick : across.ticks)
        grid.lines.emplace_back(snapped(tick.value), area.top(), snapped(tick.value),
                                area.bottom());
    for (const Tick& tick : upright.ticks)
        grid.lines.emplace_back(area.left(), snapped(tick.value), area.right(),
                                snapped(tick.value));
    drawing.layers.emplace_back(std::move(grid));
}

void FlatAxes::drawLettering(Drawing& drawing) const {
    const QFontMetricsF font(drawing.font);
    const double line = font.height();
    const double right = std::min<double>(area.right() + line, drawing.size.width());
    for (const auto& [x, text] : across.ticks) {
        if (const double half = font.horizontalAdvance(text) / 2; x > half && x + half <= right)
            drawing.captions.push_back({text, {x, area.bottom() + 0.8 * line}});
    }
    const bool isTurned = widestLabel(upright.ticks, font) > labelRoom;
    for (const auto& [y, text] : upright.ticks) {
        const double width = isTurned ? line : font.horizontalAdvance(text);
        drawing.captions.push_back(
            {text, {area.left() - 6 - width / 2, y}, isTurned ? -90.0 : 0.0});
    }
    const auto addName = [&](const QString& name, double room, QPointF centre, double degrees) {
        if (!name.isEmpty())
            drawing.captions.push_back(
                {font.elidedText(name, Qt::ElideMiddle, room), centre, degrees, true});
    };
    addName(across.name, nameRoom.width(), {area.center().x(), area.bottom() + 2 * line}, 0);
    addName(upright.name, nameRoom.height(),
            {area.left() - labelRoom - 0.9 * line, area.center().y()}, -90);
}

} // namespace lloydscope
