#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope::prepare {

/// The short way for all of a source's columns, without a condition, a fill or steps: one pass
/// straight into the matrix, and a second only to shift a column. If not `fits`, the shift is
/// given.
///
/// Returns false, and leaves `dataset` as it was, if the gaps call for more than leaving out their
/// rows. Throws Cancelled or Error.
bool loadPlain(RowSource& source, Dataset& dataset, bool fits, Monitor& monitor);

} // namespace lloydscope::prepare
