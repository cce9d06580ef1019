#pragma once

#include "core/io/csv/Dialect.h"

namespace lloydscope::csv {

/// Fills in a dialect that has its separator, from a file's first records, none of them empty.
/// Throws Error if they hold no numbers or do not fit their header.
void findHeader(Dialect& dialect, const std::vector<Record>& sample, const TextFile& file);

/// Whether values rise all the way, or fall all the way.
bool isMonotonic(const std::vector<double>& values);

/// Whether values count up from 0 or 1, or are years: names of columns that are no axis.
bool isCounting(const std::vector<double>& values);

} // namespace lloydscope::csv
