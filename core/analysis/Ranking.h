#pragma once

#include <span>
#include <vector>

namespace lloydscope {

/// The places of `values` in rising order, or falling. Equal ones keep their order, and NaN comes
/// last.
std::vector<int> ranking(std::span<const double> values, bool isFalling);

} // namespace lloydscope
