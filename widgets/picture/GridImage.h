#pragma once

#include "widgets/picture/Picture.h"

namespace lloydscope {

/// The picture's plane of its grid as the camera sees it, in device pixels, so it costs only what
/// the screen can show. `labels` has one per matrix row, or none. Rows that were left out stay
/// blank.
QImage gridImage(const Picture& picture, const PixelGrid& grid,
                 std::span<const std::int32_t> labels);

} // namespace lloydscope
