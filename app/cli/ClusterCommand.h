#pragma once

#include "app/cli/Arguments.h"
#include "app/cli/Console.h"
#include "app/cli/Processes.h"
#include "core/data/Dataset.h"
#include "core/kmeans/Run.h"

namespace lloydscope::cli {

struct ClusterOutcome {
    DatasetInfo dataset;
    std::string recipeReason; ///< Why the recipe has parts that were not given, or empty.
    std::shared_ptr<const Run> run;
    std::string model;      ///< The run file whose centroids labelled the rows, or empty.
    std::string outputFile; ///< Empty if nothing was written.
    double readSeconds = 0;
    double writeSeconds = 0; ///< With the preview's projection.
    bool interrupted = false;
};

/// Reads, clusters or assigns, and writes, with progress and warnings on the console. Throws Error
/// or, when interrupted with nothing to write, Cancelled.
ClusterOutcome runCluster(const ClusterRequest& request, Processes& processes, Console& console);

} // namespace lloydscope::cli
