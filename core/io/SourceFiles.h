#pragma once

#include "core/data/SourceInfo.h"

namespace lloydscope {

/// The files that an address names, then all that their external links, virtual datasets and
/// external storage may lead to. Where a name fits several files, it lists each.
std::vector<std::string> filesOf(const SourceAddress& source);

/// Those of them that the address does not name, and that hold the dataset or a part of it. It is
/// quick however many other objects the files have.
std::vector<std::string> filesBehind(const SourceAddress& source);

/// Whether the file system vouches that nothing has touched any of filesOf() since the program
/// started.
bool isUntouchedSinceLaunch(const SourceAddress& source);

} // namespace lloydscope
