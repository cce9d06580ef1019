#pragma once

#include "core/io/FileStack.h"

namespace lloydscope::stacking {

/// Gives `whole` the annotations that all files have, and one that names each row's file. `files`
/// and `monitor` must live as long as those are read.
void joinAnnotations(FileStack& files, RowSource& whole, const Monitor& monitor);

} // namespace lloydscope::stacking
