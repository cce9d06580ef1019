#pragma once

#include "core/matrix/Dataset.h"
#include "core/raster/Geometry.h"

namespace lloydscope {

/// "energy (eV)", or as much of that as the axis has; `unnamed` stands in for a lacking name.
std::string axisHeading(const Axis& axis, const std::string& unnamed);

/// "x = 1.5 mm, y = 20 mm, time = 2.5 s": where a source row lies, as the picture's axes and its
/// plane say it. The source must have a grid().
std::string pixelName(const SourceInfo& source, std::int64_t sourceRow);

/// A cube's rows as the pixels of an image. Of the axes that count rows, the last runs across and
/// the one before it upright; any others number the planes. A pixel reaches halfway to the next.
class PixelGrid {
public:
    /// The source must have a grid().
    explicit PixelGrid(const DatasetInfo& info);

    const AxisScales& scales() const { return m_scales; }
    /// The least and the greatest coordinate that the image covers; axis 0 runs across.
    std::pair<double, double> extent(int axis) const;
    /// The position along the axis of the pixels that cover `coordinate`, or -1.
    std::int64_t pixelAt(int axis, double coordinate) const;

    std::int64_t pixels(int axis) const { return std::ssize(m_borders[axis]) - 1; }
    /// The coordinate halfway between a pixel's borders.
    double middle(int axis, std::int64_t pixel) const {
        return (m_borders[axis][pixel] + m_borders[axis][pixel + 1]) / 2;
    }

    std::int64_t planes() const;
    /// "time = 2.5 s"; empty where there is only one.
    std::string planeName(std::int64_t plane) const;

    /// Replaces positions across, on one line of the image, by their matrix rows. A row that was
    /// left out becomes -1, and -1 stays.
    void findRows(std::int64_t plane, std::int64_t line, std::span<std::int64_t> positions) const;
    /// The middle of a matrix row's pixel, if that is in the plane.
    std::optional<std::array<double, 2>> placeOf(std::int64_t plane, std::int64_t row) const;

private:
    AxisScales m_scales;
    /// Per axis, the coordinates of the pixels' borders, rising or falling.
    std::array<std::vector<double>, 2> m_borders;
    std::vector<Axis> m_planeAxes;
    std::vector<std::int64_t> m_rowsLeftOut;
};

} // namespace lloydscope
