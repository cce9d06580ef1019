#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/data/Projection.h"

namespace lloydscope {

/// The dataset's own columns when there are at most three, else its first three principal
/// components, fitted to a fixed sample of a large dataset. Throws Cancelled.
Projection fitProjection(const Dataset& dataset, Monitor& monitor);

} // namespace lloydscope
