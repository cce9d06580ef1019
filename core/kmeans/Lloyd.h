#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Run.h"

namespace lloydscope {

/// Seeds, then runs Lloyd's iterations over the engine's rows until the run converges, reaches its
/// limit or is cancelled. Throws Cancelled only if no iteration had finished by then.
///
/// `givenSeeds`, unless empty, are K rows in the matrix's units and replace `options.init`.
Run runLloyd(Engine& engine, const Options& options, Monitor& monitor,
             std::span<const float> givenSeeds = {}, const IterationListener& listener = {});

} // namespace lloydscope
