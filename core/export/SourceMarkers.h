#pragma once

#include "core/analysis/Markers.h"
#include "core/prepare/Steps.h"

namespace lloydscope {

/// Tests the values of a dataset's rows in `source`, after `steps`. `groups` has one per row, each
/// below `count`. Throws Cancelled or Error.
MarkerTable findMarkers(RowSource& source, const DatasetInfo& info, RowSteps steps,
                        std::span<const std::int32_t> groups, int count,
                        const MarkerOptions& options, Monitor& monitor);

} // namespace lloydscope
