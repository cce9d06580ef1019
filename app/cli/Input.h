#pragma once

#include "app/cli/Arguments.h"
#include "app/cli/InputRows.h"

namespace lloydscope::cli {

/// What a run starts from.
struct Input {
    InputRows rows;
    Options options;
    std::vector<float> seeds;
    /// If present, its centroids only label the rows.
    std::optional<Result> model;
    /// The request's, with all its inputs and its clearance.
    ExportRequest output;
    /// On how the rows and columns of other files were matched.
    std::vector<std::string> warnings;
    /// Why the recipe has parts that were not given; else empty.
    std::string recipeReason = {};
};

/// Refuses what it can before the long read. Throws Cancelled or Error.
Input readInput(const ClusterRequest& request, Processes& processes, Monitor& monitor);

} // namespace lloydscope::cli
