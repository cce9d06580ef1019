#pragma once

#include "app/cli/ClusterCommand.h"
#include "core/io/Catalogue.h"

// What --json prints: one object on one line, in ASCII. Scripts rely on the keys, so they are only
// ever added to.
namespace lloydscope::cli {

std::string jsonReport(const Catalogue& catalogue);
std::string jsonReport(const ClusterOutcome& outcome);

} // namespace lloydscope::cli
