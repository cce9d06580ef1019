#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

// The arithmetic of a map. It takes only sums, products and quotients of float32, none of them
// fused, so every processor and every GPU gives the same bits. The C library's logarithm and power
// would not.
namespace lloydscope {

/// To within 0.001, for a normal float above 0.
constexpr float roughLog2(float value) {
    const auto bits = std::bit_cast<std::int32_t>(value);
    const float rest = std::bit_cast<float>((bits & 0x007fffff) | 0x3f800000) - 1;
    return float((bits >> 23) - 127) + rest * (1.4228F + rest * (-0.582F + rest * 0.1592F));
}

/// To within 0.02 %, for an exponent between -126 and 127.
constexpr float roughExp2(float exponent) {
    const float biased = exponent + 127;
    const auto whole = std::int32_t(biased);
    const float rest = biased - float(whole);
    return std::bit_cast<float>(whole << 23) *
           (1 + rest * (0.6954F + rest * (0.2264F + rest * 0.0782F)));
}

/// How alike two points look that lie d apart on the map: 1 / (1 + a d^2b).
struct Likeness {
    float a = 1;
    float b = 1;

    /// The least-squares fit to a curve that is 1 up to `minDistance`, and then falls as exp(-d).
    static Likeness fit(double minDistance);

    /// a d^2b, for a `square` that is above 0.
    constexpr float odds(float square) const { return a * roughExp2(b * roughLog2(square)); }
};

enum class Force { Attraction, Repulsion };

/// One step of a point down the gradient of UMAP's loss, toward a neighbour or away from any point.
template <Force force, std::size_t dimensions>
constexpr std::array<float, dimensions> stepped(std::array<float, dimensions> point,
                                                const std::array<float, dimensions>& other,
                                                Likeness likeness, float rate) {
    std::array<float, dimensions> offset{};
    float square = 1e-12F;
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
        offset[axis] = point[axis] - other[axis];
        square += offset[axis] * offset[axis];
    }
    const float odds = likeness.odds(square);
    const float factor = force == Force::Attraction
                             ? -2 * likeness.b * odds / (square * (1 + odds))
                             : 2 * likeness.b / ((0.001F + square) * (1 + odds));
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
        const float step = factor * offset[axis];
        point[axis] +=
            rate * (force == Force::Attraction ? step : std::min(4.0F, std::max(-4.0F, step)));
    }
    return point;
}

} // namespace lloydscope
