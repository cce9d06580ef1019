#pragma once

#include "core/kmeans/Engine.h"

namespace lloydscope {

/// One engine over the rows of several, in the order given. Its results are those of a single
/// engine over all the rows, bit for bit.
std::unique_ptr<Engine> makeShardedEngine(std::vector<std::unique_ptr<Engine>> shards);

} // namespace lloydscope
