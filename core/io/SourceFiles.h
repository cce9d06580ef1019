#pragma once

#include "core/data/SourceInfo.h"

namespace lloydscope {

/// The files that an address names, then all that their external links, virtual datasets and
/// external storage may lead to. Where a name fits several files, it lists each.
std::vector<std::string> filesOf(const SourceAddress& source);

/// Whether the file system vouches that nothing has touched any of those since the program started.
bool isUntouchedSinceLaunch(const SourceAddress& source);

} // namespace lloydscope
