#pragma once

#include "widgets/picture/Camera.h"
#include "widgets/picture/Dots.h"

#include <QSize>

namespace lloydscope {

/// Of all dots whose centres share a device pixel, the one that would cover the others: the
/// nearest, or else the last. Dots outside the widget of `size` are left out, and the order stays.
/// So a frame costs what the screen can show, however many rows there are.
Dots uppermostDots(std::span<const float> coordinates, std::span<const QRgb> colours,
                   const Camera& camera, QSize size, double pixelRatio);

} // namespace lloydscope
