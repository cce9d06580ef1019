#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Accelerator.h"
#include "core/matrix/Projection.h"
#include "core/matrix/RowMap.h"

#include <functional>

namespace lloydscope {

/// Is called on the working thread after each epoch. `fetch` gives the points so far, which are
/// only the landmarks where there are any, and costs a pass over them.
using MapListener = std::function<void(const std::function<PointCloud()>& fetch)>;

/// Beyond this many rows, half as many are laid out, and the others are placed among them.
constexpr std::int64_t mostLaidOutRows = 1 << 21;

/// A map's coordinates as the points of these rows, or of all. Only the dimensions of its
/// projection are set.
PointCloud cloudOf(std::span<const float> coordinates, int dimensions,
                   std::vector<std::int64_t> rows = {});

/// Throws Error, naming the option, unless they are valid.
void validate(const MapOptions& options);

/// Lays out the graph of a host matrix's rows as UMAP does, beginning where `start` projects them.
/// Weights do not count. The bits depend on neither the threads nor the processor. Throws Cancelled
/// or Error.
RowMap makeMap(const Matrix& matrix, const Projection& start, const MapOptions& options,
               Monitor& monitor, const MapListener& listener = {},
               std::int64_t mostLaidOut = mostLaidOutRows, const Accelerator* gpu = nullptr);

} // namespace lloydscope
