#pragma once

#include "core/kmeans/Checkpoints.h"
#include "core/kmeans/Engine.h"

namespace lloydscope {

/// The reassignments at or below which a run stops; -1 if it never stops early.
std::int64_t stopThreshold(double tolerance, std::int64_t rows);

/// Seeds, then runs Lloyd's iterations over the engine's rows until the run converges, reaches its
/// limit or is cancelled; and goes on from each improvement that the options have it search for.
/// Throws Cancelled only if no iteration had finished by then.
///
/// `givenSeeds`, unless empty, are K rows in the matrix's units and replace `options.init`.
Run runLloyd(Engine& engine, const Options& options, Monitor& monitor,
             std::span<const float> givenSeeds = {}, const IterationListener& listener = {},
             Checkpoints* checkpoints = nullptr);

/// runLloyd() has done so.
void warnOfEmptyClusters(Run& run);

/// One iteration, which gives each row its nearest of the `centroids`. There may be more of those
/// than rows. Of `options`, only `history` and those that choose the engine are kept.
Run assignOnce(Engine& engine, const Options& options, std::span<const float> centroids,
               Monitor& monitor);

} // namespace lloydscope
