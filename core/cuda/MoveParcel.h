#pragma once

#include "core/cuda/Courier.h"
#include "core/cuda/Iteration.h"
#include "core/kmeans/History.h"

namespace lloydscope::cuda {

/// Makes room in `steps`, which know their reassignments and follow each other in `log`, and
/// returns the parcel that fills it. `labels`, in GPU memory, is empty unless the steps begin a
/// run. They are `labelsAtRest` if no further iteration is under way.
Parcel parcelOfMoves(std::span<Step> steps, MoveLog log, std::span<const std::int32_t> labels,
                     bool labelsAtRest);

} // namespace lloydscope::cuda
