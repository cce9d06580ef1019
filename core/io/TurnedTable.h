#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"

#include <memory>

namespace lloydscope {

/// A table whose columns of numbers have become its rows. Its first column names the new columns,
/// and its header the new rows. The first read takes the whole table into memory. `monitor` must
/// outlive the result. Throws Cancelled or Error.
std::unique_ptr<RowSource> turnTable(std::unique_ptr<RowSource> table, const Monitor& monitor);

} // namespace lloydscope
