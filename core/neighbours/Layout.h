#pragma once

#include "core/matrix/RowMap.h"
#include "core/neighbours/Graph.h"

#include <functional>

namespace lloydscope {

/// Gets the coordinates so far, on the working thread. Calling `fetch` costs a pass over the rows.
using LayoutListener = std::function<void(const std::function<std::vector<float>()>& fetch)>;

/// Lowers UMAP's loss on a graph by stochastic gradient descent. `start` and the result have
/// `options.dimensions` coordinates for each row. The bits depend on neither the threads nor the
/// processor. `listener`, which may be empty, is called after each epoch. Throws Cancelled or
/// Error.
std::vector<float> layOut(Graph graph, std::span<const float> start, const MapOptions& options,
                          Monitor& monitor, const LayoutListener& listener = {},
                          const Accelerator* gpu = nullptr);

} // namespace lloydscope
