#pragma once

#include "core/base/Monitor.h"
#include "core/kmeans/Options.h"
#include "core/matrix/Matrix.h"

#include <memory>
#include <span>

namespace lloydscope {

/// Problems with the same columns and options.
struct ProblemBatch {
    /// Those of one problem after another. If they lie on a GPU, that must be the calling thread's
    /// current one, and have finished its work on them.
    Matrix rows;
    /// Where each problem begins, and then the end.
    std::span<const std::int64_t> starts;
    /// K rows for each problem, in the rows' pointType(), on the host or their GPU; or none.
    Matrix seeds = {};
};

/// These lie where the rows do, in memory that they share.
struct BatchResults {
    std::shared_ptr<std::byte> memory;
    /// One for each row.
    std::int32_t* labels = nullptr;
    /// K rows for each problem, in the rows' pointType().
    std::byte* centroids = nullptr;
    // One for each problem.
    double* inertia = nullptr;
    std::int32_t* iterations = nullptr;
};

/// Gives each problem the bits of cluster(). Small ones take a core each or, if they lie on a GPU
/// and begin with seeds or their first rows, a block of one kernel. Throws Cancelled, or Error
/// with the problem's number.
BatchResults clusterBatch(const ProblemBatch& batch, Options options, Monitor& monitor);

} // namespace lloydscope
