#pragma once

#include "core/data/SourceInfo.h"

#include <span>

namespace lloydscope {

/// Points `address` at one dataset, or at several as the members of their group. Throws Error if
/// they are not all in one.
void nameDatasets(SourceAddress& address, std::span<const std::string> paths);

} // namespace lloydscope
