#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope {

/// One value per source column, over the rows that are clustered; NaN where they have none.
struct ColumnMoments {
    std::vector<double> means;
    std::vector<double> deviations;
};

/// By one pass over the dataset's source, skipping its gaps; or, if `source` is null, over a matrix
/// that holdsSourceValues(). Throws Cancelled or Error.
ColumnMoments columnMoments(const Dataset& dataset, RowSource* source, const Monitor& monitor);

} // namespace lloydscope
