#pragma once

#include <array>
#include <string>

namespace lloydscope {

/// What one coordinate of a picture stands for: the value `origin + unit * coordinate`.
struct AxisScale {
    std::string name;
    double origin = 0;
    /// Negative where values fall as the coordinate grows.
    double unit = 1;
    /// Whether only whole values occur.
    bool isWhole = false;

    double value(double coordinate) const { return origin + unit * coordinate; }
    double coordinate(double value) const { return (value - origin) / unit; }
};

struct AxisScales {
    /// How many coordinates carry data.
    int dimensions = 0;
    std::array<AxisScale, 3> axes;
    /// Whether a step is as long along one axis as along another. If not, a view may stretch them.
    bool keepsShape = true;
};

} // namespace lloydscope
