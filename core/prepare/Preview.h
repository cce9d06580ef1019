#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Overview.h"
#include "core/matrix/Recipe.h"
#include "core/matrix/RowSource.h"

// What is learned of a source before it is loaded, and the recipe that this suggests.
namespace lloydscope {

/// Takes a second or two, whatever the source's size. The head has up to `headRows` rows, fewer if
/// they are very wide. Throws Cancelled or Error.
Overview takeOverview(RowSource& source, std::int64_t headRows, Monitor& monitor);

/// The peak bytes of host memory that loadDataset takes. Throws Error for a recipe that is wrong.
double memoryNeeded(const Overview& overview, const Recipe& recipe);

// The suggestion is the one place that decides what happens to data about which a user has said
// nothing. In a `given` recipe an empty `prepare` is open, and "none" asks for no step. In a
// suggested one, empty is none.

/// Completes `given`. Identifiers and antibodies are left out unless its `columns` names any.
/// Values change only where they are known to mislead: counts, and a table that a few columns in
/// other units dominate. Throws Error if the given columns are not the source's.
Suggestion suggestRecipe(const Overview& overview, const Recipe& given = {});

/// The same recipe and reason, reading no more of the source than they take. Throws Cancelled too.
Suggestion suggestRecipe(RowSource& source, const Recipe& given, Monitor& monitor);

/// What must be given to get exactly `recipe`. Without an overview, any column of a table may be an
/// identifier.
Recipe spelledOut(Recipe recipe, const SourceInfo& source, const Overview* overview);

/// Whether it is a table of counts with a gene in each row, and no feature axis has been chosen.
bool hasGenesInRows(RowSource& source);

} // namespace lloydscope
