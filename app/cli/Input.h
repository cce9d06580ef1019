#pragma once

#include "app/cli/Arguments.h"

namespace lloydscope::cli {

/// What a run starts from.
struct Input {
    std::shared_ptr<const Dataset> dataset;
    Options options;
    std::vector<float> seeds;
    /// If present, its centroids only label the rows.
    std::optional<Result> model;
};

/// Refuses what it can before the long read. Throws Cancelled or Error.
Input readInput(const ClusterRequest& request, Monitor& monitor);

} // namespace lloydscope::cli
