#pragma once

#include "app/cli/Arguments.h"

namespace lloydscope::cli {

/// What a run starts from.
struct Input {
    std::shared_ptr<const Dataset> dataset;
    Options options;
    std::vector<float> seeds;
    /// Whether the seeds are a model's centroids, which stay where they are.
    bool onlyAssigns = false;
};

/// Refuses what it can before the long read. Throws Cancelled or Error.
Input readInput(const ClusterRequest& request, Monitor& monitor);

} // namespace lloydscope::cli
