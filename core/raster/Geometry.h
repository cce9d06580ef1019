#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>

namespace lloydscope {

/// A point or direction in a picture's coordinates.
using Vector3 = std::array<double, 3>;
using Vector2 = std::array<double, 2>;

inline double dot(const Vector3& a, const Vector3& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline bool isFinite(const Vector3& point) {
    return std::isfinite(point[0] + point[1] + point[2]);
}

struct Box {
    Vector3 low{-1, -1, -1};
    Vector3 high{1, 1, 1};

    double side(int axis) const { return high[axis] - low[axis]; }
    double longestSide() const { return std::max({side(0), side(1), side(2)}); }
    Vector3 centre() const {
        return {std::midpoint(low[0], high[0]), std::midpoint(low[1], high[1]),
                std::midpoint(low[2], high[2])};
    }
};

/// A parallel view, as a map from a picture's coordinates to pixels.
struct ScreenMap {
    /// The point that lands on `centre`. It is subtracted first, so that no zoom costs digits.
    Vector3 focus{};
    Vector2 centre{};
    /// Pixels per unit of each coordinate.
    Vector3 rightward{};
    Vector3 downward{};

    Vector2 apply(const Vector3& point) const {
        const Vector3 offset{point[0] - focus[0], point[1] - focus[1], point[2] - focus[2]};
        return {centre[0] + dot(offset, rightward), centre[1] + dot(offset, downward)};
    }
    bool operator==(const ScreenMap&) const = default;
};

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
    /// Whether only neighbourhoods mean anything, so that the axes carry no numbers.
    bool isMap = false;
};

} // namespace lloydscope
