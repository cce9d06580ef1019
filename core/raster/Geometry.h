#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>

namespace lloydscope {

/// A point or direction in a picture's coordinates.
using Vector3 = std::array<double, 3>;
using Vector2 = std::array<double, 2>;

inline double dot(const Vector3& a, const Vector3& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector3 minus(const Vector3& to, const Vector3& from) {
    return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

inline double magnitude(const Vector3& vector) {
    return std::hypot(vector[0], vector[1], vector[2]);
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

/// A plane across one axis. The points on one side of it are not shown.
struct Cut {
    int axis = 0;
    double level = 0;
    /// 1 if those above the level go, and -1 if those below it do.
    int side = 1;

    bool removes(const Vector3& point) const { return side * (point[axis] - level) > 0; }
    bool operator==(const Cut&) const = default;
};

/// A view, as a map from a picture's coordinates to pixels. It is flat, or solid and in
/// perspective.
struct ScreenMap {
    /// A depth falls in step with the magnification, as a graphics card's does, so it is linear
    /// along a line on the screen. Depths lie between 0 and `backDepth`.
    static constexpr double backDepth = 0.5;
    static constexpr double depthPerMagnification = 0.125;
    /// What lies nearer to the eye than this is not drawn.
    static constexpr double mostMagnification = 3;

    /// The point that lands on `centre`. It is subtracted first, so that no zoom costs digits.
    Vector3 focus{};
    Vector2 centre{};
    /// Pixels per unit of each coordinate, at the focus.
    Vector3 rightward{};
    Vector3 downward{};
    /// The share of the way from the focus to the eye, per unit. All 0 in a flat view.
    Vector3 eyeward{};
    std::optional<Cut> cut = {};

    bool isSolid() const { return eyeward != Vector3{}; }
    /// How much larger things look there than at the focus; NaN too near to the eye, or behind it.
    double magnification(const Vector3& point) const {
        const double distance = 1 - dot(minus(point, focus), eyeward);
        return distance > 1 / mostMagnification ? 1 / distance : NAN;
    }
    /// It takes no account of the cut.
    Vector2 apply(const Vector3& point) const {
        const Vector3 offset = minus(point, focus);
        const double factor = magnification(point);
        return {centre[0] + dot(offset, rightward) * factor,
                centre[1] + dot(offset, downward) * factor};
    }

    static float depthAt(double magnification) {
        return float(backDepth - depthPerMagnification * magnification);
    }
    float depth(const Vector3& point) const { return depthAt(magnification(point)); }
    /// The depth that is as long as a pixel is wide, at the focus.
    double depthOfPixel() const {
        return depthPerMagnification * magnitude(eyeward) / magnitude(downward);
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
