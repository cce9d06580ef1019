#pragma once

#include "core/sources/Sources.h"

namespace lloydscope {

/// `source`, with the columns of the table at `address` as further annotations. docs/files.md says
/// how the rows are paired. `monitor` must outlive the result. Throws Cancelled or Error.
std::unique_ptr<RowSource> joinAnnotations(std::unique_ptr<RowSource> source, SourceAddress address,
                                           const Monitor& monitor);

} // namespace lloydscope
