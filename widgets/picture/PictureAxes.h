#pragma once

#include "core/raster/Geometry.h"
#include "widgets/drawing/Axes.h"
#include "widgets/picture/Camera.h"

namespace lloydscope {

/// Those of a flat view, around `area`.
FlatAxes flatAxes(const Camera& camera, const AxisScales& scales, const QRectF& area,
                  const QFontMetricsF& font);

/// The far walls of a 3-D view's box, with their grid and lettering.
void drawWalls(Drawing& drawing, const Camera& camera, const AxisScales& scales);

} // namespace lloydscope
