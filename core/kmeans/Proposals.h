#pragma once

#include "core/kmeans/Engine.h"

// Engine::propose, for engines without a way of their own.
namespace lloydscope {

/// The rows at these offsets, from the running total of each row's share, without their distances.
std::vector<Proposal> locateProposals(std::span<const std::uint64_t> totals,
                                      std::span<const std::uint64_t> offsets);

/// Fills in their distances, with the help of a sibling.
void measureProposals(Engine& engine, std::span<Proposal> proposals, std::span<const float> seeds,
                      Monitor& monitor);

} // namespace lloydscope
