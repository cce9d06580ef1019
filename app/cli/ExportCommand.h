#pragma once

#include "app/cli/Arguments.h"
#include "app/cli/Console.h"

namespace lloydscope::cli {

struct ExportOutcome {
    std::string file;
    std::string format;
    std::vector<std::string> warnings;
};

/// Throws Cancelled or Error.
ExportOutcome runExport(const ExportRunRequest& request, Console& console);

} // namespace lloydscope::cli
