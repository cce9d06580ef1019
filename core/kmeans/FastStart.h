#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Options.h"

namespace lloydscope {

struct Start {
    HostMatrix centroids;
    /// Whether a cancel has cut it short.
    bool isCut = false;
};

/// Finds good centroids in a few passes of mini-batches over a sketch of the rows, and moves
/// centroids from where they are missed least to where a split gains most. The effort follows from
/// the problem's size alone, and the result is the same on every engine.
///
/// `history`, if given, must be empty, and gets the centroids with which each pass began. Throws
/// Cancelled only before the first pass is over.
Start startFast(Engine& engine, const Options& options, Monitor& monitor,
                History* history = nullptr);

} // namespace lloydscope
