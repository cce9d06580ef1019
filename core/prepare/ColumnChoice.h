#pragma once

#include "core/data/Recipe.h"
#include "core/data/SourceInfo.h"

namespace lloydscope {

/// The source columns that a recipe's `columns` and `range` leave, ascending. Throws Error, naming
/// the part that is wrong, also if none is left.
std::vector<std::int32_t> chosenColumns(const Recipe& recipe, const SourceInfo& source);

/// A short `columns` text that chooses just these, which ascend; empty for all.
std::string spellColumns(std::span<const std::int32_t> columns, const SourceInfo& source);

} // namespace lloydscope
