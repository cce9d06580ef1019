#pragma once

#include "core/analysis/ImageShape.h"
#include "core/analysis/MoveFacts.h"

namespace lloydscope {

/// A row as a list shows it.
struct ListedRow {
    /// Of the matrix.
    std::int64_t row = 0;
    /// -1 without a run.
    int cluster = -1;
    double distance = 0;
    /// Its values, if rows are images.
    std::vector<double> values = {};
};

/// A cluster's rows that lie nearest to its centroid, and farthest.
struct Members {
    std::vector<ListedRow> typical;
    std::vector<ListedRow> outliers;
};

/// All there is to say about one row.
struct RowReport {
    /// With the distance to its centroid, and all its values.
    ListedRow own;
    /// One per annotation of the source.
    std::vector<std::string> annotations;
    std::vector<ListedRow> nearest;
    std::vector<Stay> stays;
};

} // namespace lloydscope
