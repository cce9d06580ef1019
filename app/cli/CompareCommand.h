#pragma once

#include "app/cli/Arguments.h"
#include "app/cli/Console.h"
#include "core/analysis/CrossTable.h"

namespace lloydscope::cli {

struct Compared {
    std::string title;
    ClusterNames names;
};

struct CompareOutcome {
    Compared first;
    Compared second;
    CrossTable table;
    std::string outputFile;
    std::vector<std::string> warnings;
};

/// With warnings on the console. Throws Cancelled or Error.
CompareOutcome runCompare(const CompareRequest& request, Console& console);

} // namespace lloydscope::cli
