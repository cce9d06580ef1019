#pragma once

#include "app/cli/ClusterCommand.h"
#include "app/cli/CompareCommand.h"
#include "app/cli/ExportCommand.h"
#include "app/cli/PreviewCommand.h"
#include "app/cli/SweepCommand.h"
#include "core/io/Catalogue.h"

// What --json prints: one object on one line, in ASCII. Scripts rely on the keys, so they are only
// ever added to.
namespace lloydscope::cli {

std::string jsonReport(const Catalogue& catalogue);
std::string jsonReport(const ClusterOutcome& outcome);
std::string jsonReport(const PreviewOutcome& outcome);
std::string jsonReport(const SweepOutcome& outcome);
std::string jsonReport(const CompareOutcome& outcome);
std::string jsonReport(const ExportOutcome& outcome);

} // namespace lloydscope::cli
