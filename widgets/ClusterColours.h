#pragma once

#include <QColor>

namespace lloydscope {

/// The colour of a cluster, whatever K is. The first twelve stay apart under red-green colour
/// blindness; later ones differ from their predecessors in lightness as well as in hue.
QRgb clusterColour(int cluster);

/// The colour of rows that have no label yet.
constexpr QRgb unlabelledColour = qRgb(132, 143, 160);

/// The colour of rows that lack the value that colours the others.
constexpr QRgb missingColour = qRgb(200, 200, 200);

/// From dark violet at 0 through blue and green to yellow at 1, in even steps of lightness.
QRgb scaleColour(double share);

/// Dark or white, whichever reads better on `background`.
QColor inkOn(QRgb background);

} // namespace lloydscope
