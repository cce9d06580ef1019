#pragma once

#include "core/data/Matrix.h"
#include "core/data/Monitor.h"
#include "core/kmeans/Run.h"

namespace lloydscope {

/// Whether a GPU can be used, and if not, why.
struct GpuStatus {
    bool usable = false;
    std::string name;   ///< When usable.
    std::string reason; ///< When not: a whole sentence.
};

/// The first call loads the driver, which can take a second: keep it off the GUI thread.
GpuStatus gpuStatus(int device = 0);

/// Chooses an engine for `options` and runs k-means on a matrix of finite values, on the calling
/// thread. Where `auto` cannot use the GPU, the run's warnings say why.
///
/// A cancelled run keeps its finished iterations; with none, Cancelled is thrown. Bad options, too
/// little memory and `cuda` without a usable GPU throw Error. `givenSeeds`, unless empty, are K
/// rows in the matrix's units and replace `options.init`.
Run cluster(const Matrix& matrix, const Options& options, Monitor& monitor,
            std::span<const float> givenSeeds = {}, const IterationListener& listener = {});

} // namespace lloydscope
