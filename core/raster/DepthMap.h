#pragma once

#include "core/base/Memory.h"
#include "core/raster/Rendering.h"

namespace lloydscope {

/// Eye-dome lighting: a pixel is darker the farther it lies behind its eight neighbours at some
/// distance, which shows a cloud's shape without normals. The graphics card follows the same rule.
struct EyeDome {
    /// How much of its light a pixel can lose.
    static constexpr float strength = 0.75F;
    /// The slope toward a neighbour at which that takes half of its part.
    static constexpr float halfSlope = 1.2F;

    /// For points of so many pixels across.
    EyeDome(const Viewfinder& view, double diameter);

    /// How far a diagonal neighbour lies along each side.
    int slanted() const { return int(std::lround(0.7 * distance)); }

    /// In pixels.
    int distance;
    /// The difference in depth at the half slope.
    float halfDepth;
};

/// The diameter in the view's pixels at which its points would close a surface as large as their
/// box's, so that the back of a thing does not show through its front.
double closingDiameter(const Viewfinder& view, std::int64_t points, double dotScale);

/// The nearest point in each pixel of a solid view. Faded rows lie behind all others, so that the
/// chosen ones can be seen inside a cloud. Shared between threads as a constant.
class DepthMap {
public:
    /// Of a pixel without a point.
    static constexpr float blank = 1;

    /// Of all the placement's points, on all cores, each as a disc of `diameter` pixels. `labels`
    /// has one per matrix row, or none. Throws Cancelled or Error.
    DepthMap(const Viewfinder& view, double diameter, const RowPaint& paint,
             std::span<const std::int32_t> labels, const Monitor& monitor);

    /// A point that has been placed, in the view's pixels.
    struct Spot {
        std::int64_t point;
        Vector2 centre;
        float depth;
    };
    DepthMap(const Viewfinder& view, double diameter, std::span<const Spot> spots);

    /// The depth at which a point is drawn.
    static float depthOf(float ofView, bool isFaded) {
        return isFaded ? ofView + float(ScreenMap::backDepth) : ofView;
    }

    const Viewfinder& view() const { return m_view; }
    double diameter() const { return m_diameter; }
    /// At a position in logical pixels; -1 outside the view.
    std::int64_t pixelAt(double x, double y) const {
        return m_view.pixelAt(x * m_view.pixelRatio, y * m_view.pixelRatio);
    }
    // Both take -1 for a pixel without a point.
    std::int64_t pointAt(std::int64_t pixel) const {
        return pixel < 0 || m_keys[pixel] == noKey ? -1 : std::int64_t(m_keys[pixel] & pointMask);
    }
    float depthAt(std::int64_t pixel) const {
        return pixel < 0 ? blank : float(std::int32_t(m_keys[pixel] >> pointBits) + 1) / depthSteps;
    }
    /// What the eye-dome leaves of each pixel's light, from 0 to 255.
    Buffer<std::uint8_t> light() const;

private:
    /// A key has the depth above the point's number, so the least is the same in any order.
    static constexpr int pointBits = 40;
    static constexpr std::uint64_t pointMask = (std::uint64_t(1) << pointBits) - 1;
    static constexpr float depthSteps = 1 << (64 - pointBits);
    static constexpr std::uint64_t noKey = ~std::uint64_t(0);

    DepthMap(Viewfinder view, double diameter);
    /// Several threads may add at once.
    void add(std::int64_t pixel, float depth, std::int64_t point);
    /// Widens each pixel's point to its disc.
    void spread();

    Viewfinder m_view;
    double m_diameter;
    Buffer<std::uint64_t> m_keys;
};

} // namespace lloydscope
