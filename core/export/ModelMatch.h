#pragma once

#include "core/export/Result.h"

namespace lloydscope {

/// Adds a warning to a run that has labelled new rows with a model's centroids, if they lie far
/// further from those than the model's own rows did.
void warnIfUnlikeModel(Run& labelled, const Result& model);

} // namespace lloydscope
