#pragma once

#include "core/neighbours/Graph.h"

namespace lloydscope {

struct Eigenvectors {
    /// As many for each row as were asked for.
    std::vector<double> values;
    /// If not, some are still mixed with others of nearly the same eigenvalue.
    bool haveConverged = true;
};

/// The `count` leading eigenvectors of the graph's weights, each of which is divided by the root of
/// the total at both its ends. There are at least as many rows.
/// The bits depend on neither the threads nor the processor. Throws Cancelled or Error.
Eigenvectors leadingEigenvectors(const Graph& graph, int count, Monitor& monitor);

} // namespace lloydscope
