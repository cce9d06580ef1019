#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/Projection.h"
#include "core/neighbours/Map.h"

namespace lloydscope {

/// The dataset's own columns when there are at most three, else its first three principal
/// components, fitted to a fixed sample of a large dataset. After a step pca, an axis names its
/// share of the variance that went into that step, or none. Throws Cancelled.
Projection fitProjection(const Dataset& dataset, Monitor& monitor);

/// The same in two steps, for rows that are not held: which of them to fetch, and the fit to those.
std::vector<std::int64_t> projectionSample(std::int64_t rows, int columns);
Projection fitProjection(const DatasetInfo& info, const HostMatrix& sample, Monitor& monitor);

/// The map of a dataset that has its matrix, from that projection. Throws Cancelled or Error.
RowMap fitMap(const Dataset& dataset, const MapOptions& options, Monitor& monitor,
              const MapListener& listener = {});

/// The directions along which the centroids lie farthest apart, weighted by their clusters' sizes.
/// Where there are too few of them for three, the rows' own principal components fill up. The
/// dataset must have at least three columns. Throws Cancelled or Error.
Projection fitSeparation(const Dataset& dataset, const Matrix& centroids,
                         std::span<const std::int64_t> counts, Monitor& monitor);

} // namespace lloydscope
