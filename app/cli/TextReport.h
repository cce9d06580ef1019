#pragma once

#include "app/cli/ClusterCommand.h"
#include "app/cli/CompareCommand.h"
#include "app/cli/ExportCommand.h"
#include "app/cli/PreviewCommand.h"
#include "app/cli/SweepCommand.h"
#include "core/io/Catalogue.h"

// What the commands print for people: whole printable lines.
namespace lloydscope::cli {

std::string textReport(const Catalogue& catalogue);
std::string textReport(const ClusterOutcome& outcome);
std::string textReport(const PreviewOutcome& outcome);
std::string textReport(const SweepOutcome& outcome);
std::string textReport(const CompareOutcome& outcome);
std::string textReport(const ExportOutcome& outcome);

} // namespace lloydscope::cli
