#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Options.h"

namespace lloydscope {

/// Makes an engine of one thread for a few rows in host memory. Several threads call it at once.
using SampleEngineMaker = std::function<std::unique_ptr<Engine>(const Matrix& rows)>;

/// Beyond this, a sample has too few rows in each cluster to tell.
constexpr int mostStableK = 100;

/// For each of the `ks` and its labels of the rows, how well the least stable cluster comes back
/// when parts of the rows are clustered anew. That is its mean Jaccard index with the most similar
/// new cluster (Hennig 2007), or NaN for one cluster or too few rows. Throws Cancelled or Error.
std::vector<double> stabilities(const Matrix& rows, std::span<const int> ks,
                                std::span<const std::vector<std::int32_t>> labellings,
                                const Options& options, const SampleEngineMaker& makeEngine,
                                Workers& workers, Monitor& monitor);

} // namespace lloydscope
