#pragma once

#include "core/sources/Sources.h"

namespace lloydscope {

/// The rows of `address.file` and of its `moreFiles`, one after the other. Only a few files are
/// open at a time. Throws Cancelled or Error.
std::unique_ptr<RowSource> stackFiles(const SourceAddress& address, const Monitor& monitor);

} // namespace lloydscope
