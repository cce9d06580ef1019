#pragma once

#include "core/io/hdf5/Hdf5.h"
#include "core/io/pandas/Pickle.h"

namespace lloydscope::pandas {

/// An attribute as PyTables reads it: a number, a text or a pickled value. None if it is missing.
Pickle attributeOf(hid_t object, const std::string& name);

/// A label or a cell as text; empty for None and NaN. A tuple's parts are joined.
std::string labelOf(const Value& value);
std::vector<std::string> labelsOf(const Value& list);

/// Whether a cell is an integer, a float or a decimal, of Python or of NumPy.
bool holdsNumber(const Value& value);

/// Adds one level of a MultiIndex to a label, as in "power/active".
void appendLevel(std::string& label, const std::string& level);

/// "period[MonthEnd]" for a pickled offset, as timeText() takes it.
std::string periodType(const Value& frequency);

} // namespace lloydscope::pandas
