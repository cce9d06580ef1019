#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Options.h"

namespace lloydscope {

/// K rows of the engine's matrix, chosen as `options.init` says. The choice rests on exact
/// distances and integer sums, so it is the same on every engine. Throws Cancelled.
std::vector<float> chooseSeeds(Engine& engine, const Options& options, Monitor& monitor);

/// Whether that is k-means++, which makes a pass over the rows for each seed.
bool seedsGreedily(const Options& options);

} // namespace lloydscope
