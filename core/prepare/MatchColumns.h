#pragma once

#include "core/data/Dataset.h"

namespace lloydscope::prepare {

/// The columns of `source` that stand for the model's `preparation.columns`, in that order: those
/// of the same names where both have names, else those in the same places. Throws Error if there
/// are no such columns.
std::vector<std::int32_t> matchColumns(const DatasetInfo& model, const SourceInfo& source);

/// A warning if columns matched by place lie elsewhere on their axis; else empty.
std::string axisWarning(const SourceInfo& model, const SourceInfo& source);

} // namespace lloydscope::prepare
