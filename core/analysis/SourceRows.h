#pragma once

#include "core/analysis/RowSet.h"
#include "core/data/Dataset.h"

namespace lloydscope {

/// The source rows that became these rows of the dataset's matrix, ascending.
std::vector<std::int64_t> sourceRowsOf(const RowSet& rows, const DatasetInfo& info);

} // namespace lloydscope
