#pragma once

#include "core/pipeline/Pipeline.h"

namespace lloydscope::cli {

// What the commands print for people: whole printable lines.
std::string textReport(const Catalogue& catalogue);
std::string textReport(const RunOutcome& outcome);
std::string textReport(const PreviewOutcome& outcome);
std::string textReport(const SweepOutcome& outcome);
std::string textReport(const GraphOutcome& outcome);
std::string textReport(const CompareOutcome& outcome);
std::string textReport(const ExportOutcome& outcome);

// What --json prints: one object on one line, in ASCII. Scripts rely on the keys, so they are only
// ever added to.
std::string jsonReport(const Catalogue& catalogue);
std::string jsonReport(const RunOutcome& outcome);
std::string jsonReport(const PreviewOutcome& outcome);
std::string jsonReport(const SweepOutcome& outcome);
std::string jsonReport(const GraphOutcome& outcome);
std::string jsonReport(const CompareOutcome& outcome);
std::string jsonReport(const ExportOutcome& outcome);

} // namespace lloydscope::cli
