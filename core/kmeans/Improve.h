#pragma once

#include "core/kmeans/HistoryRecorder.h"

// Searches for centroids with less inertia than a run has. Their trials are no part of the run.
// Every choice rests on exact inertias and on host arithmetic, so it is the same on every engine.
namespace lloydscope {

struct Search {
    Engine& engine;
    const RunPlan& plan;
    /// Changes whenever the recorder adopts better centroids.
    const Run& run;
    HistoryRecorder& recorder;
    /// A search keeps all of its state here, and begins wherever this says.
    Bookmark& bookmark;
};

/// A few swaps as refine() makes them: the fewer, the more an iteration costs. The iteration limit
/// holds for the whole run. Throws Cancelled.
void repair(const Search& search, Monitor& monitor);

/// Descends from `run.options.restarts` - 1 other seedings. Throws Cancelled.
void restart(const Search& search, Monitor& monitor);

/// Moves centroids from where they help least to where they help most. Throws Cancelled.
void refine(const Search& search, Monitor& monitor);

/// How many rows refine() keeps on the host, to judge where centroids help.
std::int64_t refiningRows(int k);

} // namespace lloydscope
