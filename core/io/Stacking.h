#pragma once

#include "core/data/SourceInfo.h"

// How the descriptions of several files' matrices become one.
namespace lloydscope::stacking {

/// For each column of `first`, its place in `other`; empty if that is the same for all. Throws
/// Error if the columns differ.
std::vector<int> matchColumns(const SourceInfo& first, const SourceInfo& other);

/// Describes all but the annotations.
SourceInfo joined(const std::vector<SourceInfo>& parts);

/// The shortest ends of the files' paths that tell them apart.
std::vector<std::string> fileLabels(const std::vector<SourceInfo>& parts);

} // namespace lloydscope::stacking
