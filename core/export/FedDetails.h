#pragma once

#include "core/data/Dataset.h"
#include "core/data/Projection.h"
#include "core/data/RowFeed.h"
#include "core/kmeans/History.h"

// What exports take from the rows, for rows that are not held. Each member of the team reads its
// share, and the first gets the answer. These throw Cancelled or Error.
namespace lloydscope {

/// As fitProjection and projectRows.
PointCloud projectFeed(RowFeed& feed, const DatasetInfo& info, std::int64_t maxPoints, Team& team,
                       Monitor& monitor);

/// As rowDistances.
std::vector<double> feedDistances(RowFeed& feed, const Snapshot& shown, Team& team,
                                  Monitor& monitor);

} // namespace lloydscope
