#pragma once

#include "core/io/csv/Dialect.h"

namespace lloydscope::csv {

/// Fills in a dialect that has its separator, from a file's first records, none of them empty.
/// Throws Error if they hold no numbers or do not fit their header.
void findHeader(Dialect& dialect, const std::vector<Record>& sample, const TextFile& file);

} // namespace lloydscope::csv
