#pragma once

#include "core/data/Recipe.h"
#include "core/data/SourceInfo.h"

namespace lloydscope {

/// The source columns that a recipe's `columns`, `range` and `weights` leave, ascending. Throws
/// Error, naming the part that is wrong, also if none is left.
std::vector<std::int32_t> chosenColumns(const Recipe& recipe, const SourceInfo& source);

/// Whether `columns` has an item that chooses, and not only ones that leave out.
bool namesColumns(const Recipe& recipe);

/// Whether `columns` leaves out the annotation that names the rows, as "!name" does. So does a
/// list of columns, unless the names are the first column.
bool leavesOutRowNames(const Recipe& recipe, const SourceInfo& source);

/// A short `columns` text that chooses just these, which ascend; empty for all.
std::string spellColumns(std::span<const std::int32_t> columns, const SourceInfo& source);

namespace prepare {

/// Throws Error if `columns` or `range` is misspelt, whatever the source.
void checkColumnSpelling(const Recipe& recipe);

/// The columns of this name or, if there are none and it is not in quotes, the one of this number.
/// "#3" is always a number.
std::vector<std::int32_t> findColumns(const std::string& name, bool isQuoted,
                                      const SourceInfo& source);

/// Where each column lies on the spectral axis. A table whose names are all numbers has such an
/// axis too. Empty if there is none.
std::vector<double> columnPositions(const SourceInfo& source);

} // namespace prepare
} // namespace lloydscope
