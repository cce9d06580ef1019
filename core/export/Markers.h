#pragma once

#include "core/analysis/ClusterProfile.h"

namespace lloydscope {

/// A profile as CSV: a line for each of the source's columns, by falling Welch's t. Each says
/// which values were tested.
std::string markersAsCsv(const ClusterProfile& profile, const SourceInfo& source);

} // namespace lloydscope
