#pragma once

#include "core/io/Catalogue.h"

namespace lloydscope {

/// Sets `likeliest` and `likeliestIsObvious` from the entries. `repeats` marks those entries that
/// are a second name for another one.
void chooseLikeliest(Catalogue& catalogue, const std::vector<bool>& repeats);

} // namespace lloydscope
