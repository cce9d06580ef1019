#pragma once

#include "core/analysis/PixelGrid.h"
#include "core/analysis/RowPaint.h"
#include "widgets/picture/Camera.h"

#include <QImage>

namespace lloydscope {

/// One plane of a grid as the camera sees it, in the device pixels of a widget of `size`; so it
/// costs what the screen can show, however large the grid. `labels` has one per matrix row, or
/// none. Rows that were left out stay blank. Any thread may call this.
QImage gridImage(const PixelGrid& grid, std::int64_t plane, std::span<const std::int32_t> labels,
                 const RowPaint& paint, const Camera& camera, QSize size, double pixelRatio);

} // namespace lloydscope
