#pragma once

#include "app/jobs/RunList.h"

namespace lloydscope {

/// The line that makes a run of the list again, after the runs that it lies within. Throws Error,
/// with the reason, for a run that no line makes.
std::string commandFor(const RunList& list, const KeptRun& run);

} // namespace lloydscope
