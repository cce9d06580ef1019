#pragma once

#include "app/cli/ClusterCommand.h"
#include "core/io/Catalogue.h"

// What the commands print for people: whole printable lines.
namespace lloydscope::cli {

std::string textReport(const Catalogue& catalogue);
std::string textReport(const ClusterOutcome& outcome);

} // namespace lloydscope::cli
