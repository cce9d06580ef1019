#pragma once

#include <vector>

namespace lloydscope {

/// One cluster against all clustered rows. Each vector has one value per source column, in the
/// source's units; NaN where there is none.
struct ClusterProfile {
    int cluster = 0;
    int iteration = 0;
    std::vector<double> means;
    std::vector<double> overall;
    /// The standard deviation of all rows.
    std::vector<double> deviation;
};

} // namespace lloydscope
