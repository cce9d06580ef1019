#include "widgets/ClusterColours.h"

#include "widgets/Theme.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace lloydscope {
namespace {

/// From the colour-blind-safe sets of Masataka Okabe and Kei Ito, and of Paul Tol.
constexpr std::array<QRgb, 12> firstColours = {0xff0072b2, 0xffe69f00, 0xff009e73, 0xffcc79a7,
                                               0xff56b4e9, 0xffd55e00, 0xff332288, 0xffddcc77,
                                               0xff882255, 0xff99ddcc, 0xff225522, 0xffffaabb};

int toSrgb(double linear) {
    linear = std::clamp(linear, 0.0, 1.0);
    return int(std::lround(
        255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055)));
}

/// Björn Ottosson's Oklab, in which equal steps look equal.
QRgb fromOklab(double lightness, double a, double b) {
    const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return qRgb(toSrgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                toSrgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                toSrgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s));
}

} // namespace

QRgb clusterColour(int cluster) {
    if (cluster < std::ssize(firstColours))
        return firstColours[cluster];
    // Irrational strides never repeat, and spread any run of clusters evenly.
    const auto stride = [cluster](double step) { return std::fmod(cluster * step, 1.0); };
    const double hue = 2 * std::numbers::pi * stride(std::numbers::phi);
    const double lightness = 0.47 + 0.37 * stride(std::numbers::sqrt2);
    const double chroma = 0.09 + 0.07 * stride(std::numbers::sqrt3);
    return fromOklab(lightness, chroma * std::cos(hue), chroma * std::sin(hue));
}

QRgb scaleColour(double share) {
    const double hue = std::lerp(305.0, 98.0, share) * std::numbers::pi / 180;
    // Screens cannot show a strong teal, which lies near the middle.
    const double chroma = 0.085 + 0.27 * (share - 0.45) * (share - 0.45);
    return fromOklab(std::lerp(0.3, 0.87, share), chroma * std::cos(hue), chroma * std::sin(hue));
}

QColor inkOn(QRgb background) {
    const double luma =
        0.3 * qRed(background) + 0.59 * qGreen(background) + 0.11 * qBlue(background);
    return luma > 140 ? theme::ink : theme::paper;
}

} // namespace lloydscope
