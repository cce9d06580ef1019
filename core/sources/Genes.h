#pragma once

#include "core/matrix/SourceInfo.h"

// What the formats of cells say about their columns. Each list has one entry per column, or is
// ignored.
namespace lloydscope {

/// For columns that are named by ids, which become their second names. A symbol that is lacking or
/// repeated leaves the id.
void nameBySymbols(SourceInfo& info, std::vector<std::string> symbols);

/// Sets apart what is not "Gene Expression" or, without any such, notes that kinds are mixed.
void takeFeatureKinds(SourceInfo& info, std::span<const std::string> kinds);

} // namespace lloydscope
