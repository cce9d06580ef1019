#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Run.h"

// Searches for centroids with less inertia than a run has. Their trials are no part of the run.
// Every choice rests on exact inertias and on host arithmetic, so it is the same on every engine.
namespace lloydscope {

/// Takes the run on from better centroids, and so changes its `last`.
using Adopt = std::function<void(std::vector<float> centroids)>;

/// Descends from `run.options.restarts` - 1 other seedings. Throws Cancelled.
void restart(Engine& engine, const RunPlan& plan, const Run& run, const Adopt& adopt,
             Monitor& monitor);

/// Moves centroids from where they help least to where they help most. Throws Cancelled.
void refine(Engine& engine, const RunPlan& plan, const Run& run, const Adopt& adopt,
            Monitor& monitor);

} // namespace lloydscope
