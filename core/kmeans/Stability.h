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

/// The share of the clusters that a valley parts from their nearest one: on the line through both
/// means, their rows lie thinner in the middle than at either mean. The halves of a long group are
/// stable, but have no such valley. It is NaN for one cluster or too few rows.
double separation(const Matrix& rows, std::span<const std::int32_t> labels, int k);

} // namespace lloydscope
