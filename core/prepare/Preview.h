#pragma once

#include "core/data/Monitor.h"
#include "core/data/Overview.h"
#include "core/data/RowSource.h"
#include "core/data/Suggestion.h"

// The one place that decides what happens to data about which a user has said nothing. In a `given`
// recipe an empty `prepare` is open, and "none" asks for no step. In a suggested one, empty is
// none.
namespace lloydscope {

/// Completes `given`. Identifiers are left out unless its `columns` names any. Values change only
/// where they are known to mislead: counts, and a table that a few columns in other units dominate.
/// Throws Error if the given columns are not the source's.
Suggestion suggestRecipe(const Overview& overview, const Recipe& given = {});

/// The same recipe and reason, reading no more of the source than they take. Throws Cancelled too.
Suggestion suggestRecipe(RowSource& source, const Recipe& given, Monitor& monitor);

/// What must be given to get exactly `recipe`. Without an overview, any column of a table may be an
/// identifier.
Recipe spelledOut(Recipe recipe, const SourceInfo& source, const Overview* overview);

} // namespace lloydscope
