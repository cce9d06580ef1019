#pragma once

#include "core/cpu/Kernels.h"

namespace lloydscope::cpu {

/// Splits K centroids into at most `mostGroups` groups, none so small that keeping a bound for it
/// would cost as much as measuring it.
Grouping chooseGrouping(int k, int columns, int mostGroups);

/// The cluster of each slot, such that centroids near each other tend to share a group. The order
/// affects how much is pruned, never a result.
std::vector<std::int32_t> orderIntoGroups(const Matrix& centroids, const Grouping& groups,
                                          const Monitor& monitor);

} // namespace lloydscope::cpu
