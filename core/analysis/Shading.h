#pragma once

#include "core/analysis/Raster.h"

namespace lloydscope {

/// Turns a Raster's bins into a Frame's pixels. Each point covers a disc of `diameter` pixels, and
/// faded rows lie under the others. `moved`, unless empty, counts each pixel's rows that tint it.
std::vector<Rgb> shade(std::span<const PixelSums<std::int64_t>> bins,
                       std::span<const std::int32_t> moved, int width, int height, double diameter,
                       const RowPaint& paint);

} // namespace lloydscope
