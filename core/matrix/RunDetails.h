#pragma once

#include "core/matrix/Annotation.h"
#include "core/matrix/RowMap.h"

#include <optional>

namespace lloydscope {

/// What a result says beyond labels and centroids, and only the data can tell.
struct RunDetails {
    /// One per source row, if the source names them.
    std::optional<Annotation> rowNames;
    /// Each matrix row's distance to its centroid.
    std::vector<double> distances;
    /// K rows of one mean per source column, unprepared and clustered or not. NaN without a value.
    std::vector<double> means;
    /// May be null.
    std::shared_ptr<const RowMap> map = {};
};

} // namespace lloydscope
