#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Run.h"

namespace lloydscope {

/// The reassignments at or below which a run stops; -1 if it never stops early.
std::int64_t stopThreshold(double tolerance, std::int64_t rows);

/// Seeds, then runs Lloyd's iterations over the engine's rows until the run converges, reaches its
/// limit or is cancelled; and goes on from each repair, and each improvement that the options have
/// it search for. Throws Cancelled only if no iteration, and no pass of a fast start, had finished.
///
/// `givenSeeds`, unless empty, are K rows in the matrix's units and replace `options.init`. They
/// are rounded to its pointType().
Run runLloyd(Engine& engine, const Options& options, Monitor& monitor,
             std::span<const double> givenSeeds = {}, const IterationListener& listener = {},
             Checkpoints* checkpoints = nullptr);

/// Warns of a run that the iteration limit has cut off, and of empty clusters. runLloyd() has done
/// so.
void warnOfOutcome(Run& run);

/// The warning that the iteration limit has cut off `what`, such as "the run".
std::string cutOffWarning(const std::string& what, const Options& options);

/// One iteration, which gives each row its nearest of the `centroids`. There may be more of those
/// than rows. Of `options`, only `history` and those that choose the engine are kept.
Run assignOnce(Engine& engine, const Options& options, std::span<const double> centroids,
               Monitor& monitor);

} // namespace lloydscope
