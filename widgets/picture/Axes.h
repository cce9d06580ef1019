#pragma once

#include "core/analysis/AxisScales.h"
#include "widgets/drawing/Drawing.h"
#include "widgets/picture/Camera.h"

#include <QFontMetricsF>
#include <QMarginsF>

namespace lloydscope {

/// The grid behind the points, and its lettering, for one view.
struct Axes {
    std::vector<QLineF> gridLines;
    std::vector<Caption> captions;
};

/// The room that the lettering needs around the camera's viewport.
QMarginsF axisMargins(bool is3d, const QFontMetricsF& font);

/// In 2-D a grid over `frame`, a part of the viewport; in 3-D the far walls of the camera's box.
Axes layOutAxes(const Camera& camera, const AxisScales& scales, const QRectF& frame,
                const QFontMetricsF& font);

} // namespace lloydscope
