#pragma once

#include <QColor>

namespace lloydscope {

/// The colour of a cluster, whatever K is. The first twelve stay apart under red-green colour
/// blindness; later ones differ from their predecessors in lightness as well as in hue.
QRgb clusterColour(int cluster);

/// The colour of rows that have no label yet.
constexpr QRgb unlabelledColour = qRgb(132, 143, 160);

/// Dark or white, whichever reads better on `background`.
QColor inkOn(QRgb background);

} // namespace lloydscope
