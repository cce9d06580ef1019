#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Options.h"

namespace lloydscope {

/// K rows of the engine's matrix, chosen as `options.init` says, or the centroids of startFast().
/// The choice rests on exact distances and integer sums, so it is the same on every engine. Throws
/// Cancelled.
HostMatrix chooseSeeds(Engine& engine, const Options& options, Monitor& monitor);

/// k-means++, or AFK-MC2 where K is too large for a pass over the rows for each seed.
Init distantSeeding(int k);

} // namespace lloydscope
