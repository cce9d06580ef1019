#pragma once

#include "core/kmeans/Engine.h"

namespace lloydscope {

/// The origin and unit in which a low-precision screen sees rows and centroids:
/// `(value - centre) * scale`. It affects how much the screen decides, never a result.
struct ScreenFrame {
    std::vector<float> centre;
    /// A power of two in [2^-110, 2^120] that brings a typical row's largest value to about 32.
    float scale = 1;
};

/// Takes medians over a sample of the engine's rows, so that outliers do not matter.
ScreenFrame fitScreenFrame(Engine& engine);

/// The same in two steps: which of so many rows to sample, and the frame for their values.
std::vector<std::int64_t> screenSampleRows(std::int64_t rows);
ScreenFrame fitScreenFrame(std::span<const float> sample, std::size_t columns);

} // namespace lloydscope
