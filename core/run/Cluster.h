#pragma once

#include "core/cuda/GpuStatus.h"
#include "core/data/Matrix.h"
#include "core/data/Monitor.h"
#include "core/kmeans/Sweep.h"

namespace lloydscope {

/// Chooses an engine for `options` and runs k-means on a matrix of finite values, on the calling
/// thread. Where `auto` cannot use the GPU, the run's warnings say why.
///
/// A cancelled run keeps its finished iterations; with none, Cancelled is thrown. Bad options, too
/// little memory and `cuda` without a usable GPU throw Error. `givenSeeds`, unless empty, are K
/// rows in the matrix's units and replace `options.init`.
Run cluster(const Matrix& matrix, const Options& options, Monitor& monitor,
            std::span<const float> givenSeeds = {}, const IterationListener& listener = {});

/// Tries each of the ascending `ks` on one engine. Throws Cancelled or Error.
Sweep sweep(const Matrix& matrix, std::span<const int> ks, Options options, Monitor& monitor,
            const SweepListener& listener = {});

/// Labels each row with the nearest of `centroids`, which are rows in the matrix's units, as a run
/// of one iteration. `options` only chooses the engine. Throws as cluster() does.
Run assignRows(const Matrix& matrix, std::span<const float> centroids, const Options& options,
               Monitor& monitor);

} // namespace lloydscope
