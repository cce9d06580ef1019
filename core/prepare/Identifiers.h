#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"

namespace lloydscope::prepare {

/// For each column, whether it numbers or identifies the rows of a table, judged by its name and
/// the first rows. In doubt it is a measurement. Throws Cancelled or Error.
std::vector<bool> findIdentifiers(RowSource& source, const Monitor& monitor);

} // namespace lloydscope::prepare
