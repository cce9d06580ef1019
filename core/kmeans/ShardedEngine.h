#pragma once

#include "core/data/Team.h"
#include "core/kmeans/Engine.h"

namespace lloydscope {

/// One engine over the rows of several, in the order given, which work at the same time. Its
/// results are those of a single engine over all the rows, bit for bit.
///
/// With a team, which must outlive it, the rows are those of every member's shards, and all members
/// make the same calls and get the same answers. An iteration then costs one Team::addUp. If the
/// first member's plan records moves, it alone gets them, by a Team::join more.
std::unique_ptr<Engine> makeShardedEngine(std::vector<std::unique_ptr<Engine>> shards,
                                          Team* team = nullptr);

} // namespace lloydscope
