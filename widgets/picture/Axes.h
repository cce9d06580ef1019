#pragma once

#include "core/data/Projection.h"
#include "widgets/Lettering.h"
#include "widgets/picture/Camera.h"

#include <QFontMetricsF>
#include <QMarginsF>

namespace lloydscope {

/// The grid behind the points, and its lettering, for one view.
struct Axes {
    /// Two points, so six coordinates, per line.
    std::vector<float> gridLines;
    std::vector<Caption> captions;
};

/// The room that the lettering needs around the camera's viewport.
QMarginsF axisMargins(bool is3d, const QFontMetricsF& font);

/// In 2-D a grid over the viewport; in 3-D the three far walls of the camera's box.
Axes layOutAxes(const Camera& camera, const Projection& projection, const QFontMetricsF& font);

} // namespace lloydscope
