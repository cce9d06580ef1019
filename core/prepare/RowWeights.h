#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/data/Team.h"

// A recipe's `weights`.
namespace lloydscope::prepare {

/// The source's column that holds them, if one does. Throws Error for a name that the source lacks.
std::optional<int> weightColumn(const Recipe& recipe, const SourceInfo& source);

/// One per matrix row in the range; none if the recipe has none. Throws Cancelled, or Error for a
/// weight that is missing, negative or too large.
std::vector<float> readWeights(RowSource& source, const DatasetInfo& info, RowRange range,
                               Monitor& monitor);

/// Throws Error if all of a dataset's weights are 0.
void requireSomeWeight(const DatasetInfo& info, std::span<const float> weights);

} // namespace lloydscope::prepare
