#pragma once

#include "core/data/Dataset.h"

namespace lloydscope::prepare {

/// The columns of `source` that stand for the model's `preparation.columns`, in that order: those
/// of the same names where both have names, else those at the same values of their axis, else those
/// in the same places. Adds a warning where that may be wrong. Throws Error if names or axes
/// do not fit.
std::vector<std::int32_t> matchColumns(const DatasetInfo& model, const SourceInfo& source,
                                       std::vector<std::string>& warnings);

} // namespace lloydscope::prepare
