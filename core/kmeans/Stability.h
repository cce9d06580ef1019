#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Options.h"

namespace lloydscope {

/// Makes a quick engine for a few rows in host memory.
using SampleEngineMaker = std::function<std::unique_ptr<Engine>(const Matrix& rows)>;

/// Beyond this, a sample has too few rows in each cluster to tell.
constexpr int mostStableK = 100;

/// How well the least stable cluster comes back when parts of the rows are clustered anew, as its
/// mean Jaccard index with the most similar new cluster (Hennig 2007). It is NaN for one cluster or
/// too few rows. Throws Cancelled or Error.
double stabilityOf(const Matrix& rows, std::span<const std::int32_t> labels, const Options& options,
                   const SampleEngineMaker& makeEngine, const Monitor& monitor);

} // namespace lloydscope
