#pragma once

#include "core/prepare/PreparedRows.h"
#include "core/prepare/Warnings.h"

namespace lloydscope::prepare {

/// Fits the steps of `info.recipe` one after another, and appends each to `rows` and to `info`.
/// `totals` are the rows' sums, or empty if they are not known. Returns the variances that went
/// into the first PCA, if there is one. Throws Cancelled or Error.
std::optional<ColumnVariances> fitSteps(PreparedRows& rows, DatasetInfo& info,
                                        std::vector<double> totals, Monitor& monitor);

} // namespace lloydscope::prepare
