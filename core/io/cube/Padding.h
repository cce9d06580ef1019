#pragma once

#include "core/data/RowSource.h"

#include <memory>

namespace lloydscope::cube {

/// Lengthens the axes of an array's source with missing values. A vector has one length.
std::unique_ptr<RowSource> padded(std::unique_ptr<RowSource> source,
                                  const std::vector<std::int64_t>& lengths);

} // namespace lloydscope::cube
