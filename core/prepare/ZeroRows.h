#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope::prepare {

/// Leaves out the matrix's rows of zeros, which have no direction, and counts them in a warning.
/// Throws Cancelled, or Error if none is left.
void dropZeroRows(Dataset& dataset, const Monitor& monitor);

bool isZeroRow(std::span<const float> values);
/// The part of that which concerns the info, for these ascending source rows.
void leaveOutZeroRows(DatasetInfo& info, std::span<const std::int64_t> zeroRows);

} // namespace lloydscope::prepare
