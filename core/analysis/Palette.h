#pragma once

#include "core/data/Matrix.h"
#include "core/data/Monitor.h"

#include <memory>
#include <vector>

namespace lloydscope {

/// 0xAARRGGBB, as Qt has it.
using Rgb = std::uint32_t;

constexpr int redOf(Rgb colour) {
    return int(colour >> 16 & 255);
}
constexpr int greenOf(Rgb colour) {
    return int(colour >> 8 & 255);
}
constexpr int blueOf(Rgb colour) {
    return int(colour & 255);
}
constexpr Rgb rgb(int red, int green, int blue, int alpha = 255) {
    return Rgb(alpha) << 24 | Rgb(red) << 16 | Rgb(green) << 8 | Rgb(blue);
}

/// The colour of rows that have no label yet.
constexpr Rgb unlabelledColour = rgb(132, 143, 160);

/// The colour of a cluster or a category, unless a palette has traded it. The first twelve stay
/// apart under red-green colour blindness.
Rgb clusterColour(int cluster);

/// From dark violet at 0 through blue and green to yellow at 1, in even steps of lightness.
Rgb scaleColour(double share);

/// Lightened, the darkest most, so that it shows on a dark ground.
Rgb forDarkPaper(Rgb colour);

/// How far apart two colours look to whoever tells them apart worst, of a reader with full colour
/// vision, one without red cones and one without green cones. Black to white is 1.
double colourDistance(Rgb one, Rgb other);

/// A colour for every cluster. Its colours are shared, so a copy is cheap.
class Palette {
public:
    /// Beyond this many clusters, colours repeat.
    static constexpr int size = 4096;

    /// With clusterColour().
    Palette();
    /// Trades colours between clusters until those of neighbours differ for every reader. Throws
    /// Cancelled.
    static Palette apart(const Matrix& centroids, const Monitor& monitor);
    Palette forDarkPaper() const;
    /// For other clusters, each of which has a partner among this one's `k`, or -1. They take their
    /// partners' colours, and the rest take those that follow the `k`.
    Palette matched(std::span<const std::int32_t> partners, int k) const;

    Rgb of(int cluster) const { return (*m_colours)[unsigned(cluster) % size]; }
    /// Whether one is a copy of the other.
    bool operator==(const Palette&) const = default;

private:
    explicit Palette(std::vector<Rgb> colours);

    std::shared_ptr<const std::vector<Rgb>> m_colours;
};

} // namespace lloydscope
