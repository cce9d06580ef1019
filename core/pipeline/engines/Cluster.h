#pragma once

#include "core/cuda/runtime/GpuStatus.h"
#include "core/kmeans/Run.h"
#include "core/kmeans/Sweep.h"
#include "core/pipeline/engines/Workload.h"

namespace lloydscope {

/// Chooses an engine for `options` and runs k-means on a matrix of finite values, on the calling
/// thread. Where `auto` cannot use the GPU, the run's warnings say why.
///
/// A cancelled run keeps its finished iterations; with none, Cancelled is thrown. Bad options, too
/// little memory and `cuda` without a usable GPU throw Error. `givenSeeds`, unless empty, are K
/// rows in the matrix's units and replace `options.init`. A run that trains on a sample makes no
/// use of `checkpoints`.
Run cluster(const Workload& workload, const Options& options, Monitor& monitor,
            std::span<const double> givenSeeds = {}, const IterationListener& listener = {},
            Checkpoints* checkpoints = nullptr);

/// A warning with its remedy if seeding would read a file many times; else empty.
std::string slowSeedingWarning(const Workload& workload, const Options& options);

/// Tries each of the ascending `ks` on one engine. Throws Cancelled or Error.
Sweep sweep(const Workload& workload, std::span<const int> ks, Options options, Monitor& monitor,
            const SweepListener& listener = {});

/// Labels each row with the nearest of `centroids`, which are rows in the matrix's units, as a run
/// of one iteration. `options` only chooses the engine. Throws as cluster() does.
Run assignRows(const Workload& workload, std::span<const double> centroids, const Options& options,
               Monitor& monitor);

} // namespace lloydscope
