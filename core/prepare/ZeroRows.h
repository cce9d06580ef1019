#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope::prepare {

/// Leaves out the matrix's rows of zeros, which have no direction, and counts them in a warning.
/// Throws Cancelled, or Error if none is left.
void dropZeroRows(Dataset& dataset, const Monitor& monitor);

} // namespace lloydscope::prepare
