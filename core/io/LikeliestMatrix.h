#pragma once

#include "core/io/Catalogue.h"

namespace lloydscope {

/// Sets `likeliest` and `likeliestIsObvious` from the entries. `repeats` marks those entries that
/// are a second name for another one.
void chooseLikeliest(Catalogue& catalogue, const std::vector<bool>& repeats);

/// What to open when no dataset is named: the likeliest matrix, or else a file's only dataset,
/// since trying that gives the cause and the remedy. Null if there is neither.
const CatalogueEntry* entryToTry(const Catalogue& catalogue);

} // namespace lloydscope
