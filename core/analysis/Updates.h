#pragma once

#include "core/kmeans/History.h"

#include <optional>

namespace lloydscope {

/// The first half of a Lloyd iteration: the centroids have moved, and the rows still have the
/// labels of the iteration before.
struct Update {
    /// The empty clusters whose centroids have gone elsewhere, ascending.
    std::vector<std::int32_t> jumped;
    std::optional<double> inertia;
};

/// One for each iteration of a history that can step; those of other kinds than Lloyd hold nothing.
/// The inertias need the run's `rows`, which may be empty. It reads only those that moved. Throws
/// Cancelled.
std::vector<Update> traceUpdates(const History& history, const Matrix& rows,
                                 const Monitor& monitor);

} // namespace lloydscope
