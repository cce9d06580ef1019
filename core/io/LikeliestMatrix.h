#pragma once

#include "core/io/Catalogue.h"

namespace lloydscope {

/// What to open when no dataset is named: the likeliest matrix, or else a file's only dataset,
/// since trying that gives the cause and the remedy. Null if there is neither.
const CatalogueEntry* entryToTry(const Catalogue& catalogue);

} // namespace lloydscope
