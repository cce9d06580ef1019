#pragma once

#include "core/analysis/Geometry.h"

#include <span>
#include <vector>

namespace lloydscope {

/// The borders between the cells of `sites` in the plane of the first two coordinates, each once,
/// as far as they lie in the box. Of sites that coincide, the first has the cell.
std::vector<std::array<Vector2, 2>> voronoiBorders(std::span<const Vector3> sites, const Box& box);

} // namespace lloydscope
