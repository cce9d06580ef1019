#include "core/raster/PixelGrid.h"

#include "core/base/Text.h"
#include "core/matrix/Dataset.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace lloydscope {
namespace {

/// Whether the values give every pixel a place of its own.
bool isOrdered(const std::vector<double>& values) {
    const auto all = [&](auto inOrder) {
        return std::ranges::adjacent_find(values, std::not_fn(inOrder)) == values.end();
    };
    return !values.empty() && std::isfinite(values.back() - values.front()) &&
           (all(std::less()) || all(std::greater()));
}

/// For an axis along which the picture only counts pixels. Plain `x` and `y` do that anyway.
std::string nameOfCount(const Axis& axis, const std::string& unnamed) {
    const bool isPlain = axis.values.empty() && (axis.name == "x" || axis.name == "y");
    return axis.name.empty() ? unnamed : isPlain ? axis.name : axis.name + " (index)";
}

/// "time = 2.5 s".
std::string nameOfPlace(const Axis& axis, const std::string& unnamed, std::int64_t position) {
    const std::string& name = axis.name.empty() ? unnamed : axis.name;
    if (axis.values.empty())
        return formatText("{} = {}", name, position);
    // A float32 is spared the digits that widening has added.
    const double value = axis.values[position];
    const int digits = std::abs(value) < 1e5 && double(float(value)) == value ? 7 : 10;
    return formatText("{} = {:.{}g}{}{}", name, value, digits, axis.unit.empty() ? "" : " ",
                      axis.unit);
}

std::string nameOfPlane(std::span<const Axis> axes, std::int64_t plane) {
    std::string text;
    for (const Axis& axis : axes | std::views::reverse) {
        text.insert(0,
                    nameOfPlace(axis, "plane", plane % axis.length) + (text.empty() ? "" : ", "));
        plane /= axis.length;
    }
    return text;
}

/// Its unit is the mean step.
AxisScale scaleOf(const Axis& axis, const std::string& unnamed) {
    if (!isOrdered(axis.values))
        return {nameOfCount(axis, unnamed), 0, 1, true};
    const double range = std::abs(axis.values.back() - axis.values.front());
    return {axisHeading(axis, unnamed), axis.values.front(),
            axis.length > 1 ? range / double(axis.length - 1) : 1};
}

std::vector<double> bordersOf(const Axis& axis, const AxisScale& scale) {
    const auto centre = [&](std::int64_t pixel) {
        return scale.coordinate(scale.isWhole ? double(pixel) : axis.values[pixel]);
    };
    if (axis.length == 1)
        return {-0.5, 0.5};
    std::vector<double> borders(axis.length + 1);
    for (std::int64_t pixel = 1; pixel < axis.length; ++pixel)
        borders[pixel] = std::midpoint(centre(pixel - 1), centre(pixel));
    borders.front() = 2 * centre(0) - borders[1];
    borders.back() = 2 * centre(axis.length - 1) - borders[axis.length - 1];
    return borders;
}

} // namespace

std::string axisHeading(const Axis& axis, const std::string& unnamed) {
    const std::string& name = axis.name.empty() ? unnamed : axis.name;
    return axis.unit.empty() || axis.values.empty() ? name : name + " (" + axis.unit + ")";
}

std::string pixelName(const SourceInfo& source, std::int64_t sourceRow) {
    std::vector<Axis> axes = source.grid();
    std::string text;
    for (const char* unnamed : {"x", "y"}) {
        const Axis& axis = axes.back();
        const std::int64_t position = sourceRow % axis.length;
        text += text.empty() ? "" : ", ";
        text += isOrdered(axis.values)
                    ? nameOfPlace(axis, unnamed, position)
                    : formatText("{} = {}", nameOfCount(axis, unnamed), position);
        sourceRow /= axis.length;
        axes.pop_back();
    }
    return axes.empty() ? text : text + ", " + nameOfPlane(axes, sourceRow);
}

PixelGrid::PixelGrid(const DatasetInfo& info)
    : m_planeAxes(info.source.grid()), m_rowsLeftOut(info.rowsLeftOut) {
    const Axis across = m_planeAxes.back();
    const Axis upright = m_planeAxes[m_planeAxes.size() - 2];
    m_planeAxes.resize(m_planeAxes.size() - 2);

    m_scales.dimensions = 2;
    AxisScale& x = m_scales.axes[0] = scaleOf(across, "x");
    AxisScale& y = m_scales.axes[1] = scaleOf(upright, "y");
    if (!x.isWhole && !y.isWhole && !across.unit.empty() && across.unit == upright.unit)
        y.unit = x.unit;
    // Values rise upward as on a map. A plain image starts at the top, and so do HyperSpy's.
    if (y.isWhole || info.source.layoutType.kind == LayoutType::Kind::HyperSpy)
        y.unit = -y.unit;
    m_borders = {bordersOf(across, x), bordersOf(upright, y)};

    const auto side = [this](int axis) { return extent(axis).second - extent(axis).first; };
    constexpr double sliver = 12;
    m_scales.keepsShape = std::max(side(0), side(1)) < sliver * std::min(side(0), side(1));
}

std::pair<double, double> PixelGrid::extent(int axis) const {
    return std::minmax(m_borders[axis].front(), m_borders[axis].back());
}

std::int64_t PixelGrid::pixelAt(int axis, double coordinate) const {
    const std::vector<double>& borders = m_borders[axis];
    const bool rises = borders.front() < borders.back();
    const auto beyond = std::ranges::partition_point(
        borders, [&](double border) { return (border <= coordinate) == rises; });
    return beyond == borders.end() ? -1 : beyond - borders.begin() - 1;
}

std::int64_t PixelGrid::planes() const {
    std::int64_t count = 1;
    for (const Axis& axis : m_planeAxes)
        count *= axis.length;
    return count;
}

std::string PixelGrid::planeName(std::int64_t plane) const {
    return nameOfPlane(m_planeAxes, plane);
}

void PixelGrid::findRows(std::int64_t plane, std::int64_t line,
                         std::span<std::int64_t> positions) const {
    const std::int64_t width = std::ssize(m_borders[0]) - 1;
    const std::int64_t height = std::ssize(m_borders[1]) - 1;
    const std::int64_t start = (plane * height + line) * width;
    const auto first = std::ranges::lower_bound(m_rowsLeftOut, start);
    const auto last = std::ranges::lower_bound(m_rowsLeftOut, start + width);
    for (std::int64_t& position : positions) {
        if (position < 0)
            continue;
        const std::int64_t row = start + position;
        const auto gap = std::lower_bound(first, last, row);
        position = gap != last && *gap == row ? -1 : row - (gap - m_rowsLeftOut.begin());
    }
}

std::optional<std::array<double, 2>> PixelGrid::placeOf(std::int64_t plane,
                                                        std::int64_t row) const {
    row = sourceRowOf(row, m_rowsLeftOut);
    if (row / pixels(0) / pixels(1) != plane)
        return std::nullopt;
    return std::array{middle(0, row % pixels(0)), middle(1, row / pixels(0) % pixels(1))};
}

} // namespace lloydscope
