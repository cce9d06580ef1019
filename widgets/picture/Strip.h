#pragma once

#include "core/data/Projection.h"

namespace lloydscope {

/// A cloud of one dimension with its points spread upright, each row always to the same height, so
/// that their density shows. Its projection still puts centroids on the middle line.
PointCloud spreadIntoStrip(PointCloud cloud);

} // namespace lloydscope
