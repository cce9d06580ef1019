#pragma once

#include "core/analysis/Markers.h"
#include "core/prepare/Steps.h"

namespace lloydscope {

/// The values of a dataset's rows in `source`, after `steps`. Both must outlive the result.
MarkerValues markerValues(RowSource& source, const DatasetInfo& info, RowSteps steps);

} // namespace lloydscope
