#pragma once

#include "core/kmeans/History.h"
#include "core/matrix/Dataset.h"
#include "core/raster/Colouring.h"

// What workers compute for seeds that are shown alone. `first` is the run's first pass or
// iteration, whose centroids the seeds are. The functions throw Cancelled.
namespace lloydscope {

/// Whether a step of the film has time for shadeBySeeds().
bool canShadeBySeeds(const Matrix& rows, int k);

/// Shades each row from grey to red by its weight times its squared distance to the nearest of the
/// first `count` seeds, which is what k-means++ draws by. It has no legend.
Colouring shadeBySeeds(const Moment& first, int count, const Matrix& rows, const Monitor& monitor);

/// A run in which each cluster has only the row nearest to its seed. A view that draws centroids
/// amid their rows draws the seeds by this one.
Moment seedsAsRows(const Moment& first, const Matrix& rows, const Monitor& monitor);

/// The labels with which a run from these seeds would begin. Also throws Error.
Moment trialOf(const Dataset& dataset, std::span<const double> seeds, Monitor& monitor);

} // namespace lloydscope
