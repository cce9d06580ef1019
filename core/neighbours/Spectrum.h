#pragma once

#include "core/neighbours/Graph.h"

namespace lloydscope {

/// The `count` leading eigenvectors of the graph's weights, each of which is divided by the root of
/// the total at both its ends. The result has `count` values for each row, and `count` is at most
/// the rows. The bits depend on neither the threads nor the processor. Throws Cancelled or Error.
std::vector<double> leadingEigenvectors(const Graph& graph, int count, Monitor& monitor);

} // namespace lloydscope
