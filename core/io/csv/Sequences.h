#pragma once

#include <vector>

// What a line of numbers looks like, to tell a header from a row and an axis from mere names.
namespace lloydscope::csv {

/// Whether values rise all the way, or fall all the way.
bool isMonotonic(const std::vector<double>& values);

/// Whether values count up from 0 or 1, or are years: names of columns that are no axis. There must
/// be at least one.
bool isCounting(const std::vector<double>& values);

/// Whether all are whole numbers from 1900 to 2100.
bool areYears(const std::vector<double>& values);

/// Whether each step is within 1% of the mean step. There must be at least two values.
bool isEvenlySpaced(const std::vector<double>& values);

} // namespace lloydscope::csv
