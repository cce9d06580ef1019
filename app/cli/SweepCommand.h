#pragma once

#include "app/cli/Arguments.h"
#include "app/cli/Console.h"
#include "app/cli/Processes.h"
#include "core/data/Dataset.h"
#include "core/kmeans/Sweep.h"

namespace lloydscope::cli {

struct SweepOutcome {
    DatasetInfo dataset;
    std::string recipeReason; ///< Why the recipe has parts that were not given, or empty.
    Sweep sweep;
    double readSeconds = 0;
    double sweepSeconds = 0;
};

/// With progress and warnings on the console. Throws Cancelled or Error.
SweepOutcome runSweep(const SweepRequest& request, Processes& processes, Console& console);

} // namespace lloydscope::cli
