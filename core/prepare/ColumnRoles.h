#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/RowSource.h"

// What the names and the first values of a table's columns say about them.
namespace lloydscope::prepare {

/// For each column, whether it numbers, identifies or labels the rows of a table, judged by its
/// name and the first rows. In doubt it is a measurement. Throws Cancelled or Error.
std::vector<bool> findIdentifiers(RowSource& source, const Monitor& monitor);

/// Whether their names say that a `few` columns are not to be scaled to the `others`: they are
/// coordinates, of one numbered series with most others, or in the unit that all state.
bool haveOneUnit(std::span<const std::string> few, std::span<const std::string> others);

} // namespace lloydscope::prepare
