#pragma once

#include "core/data/ClusterNames.h"
#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/data/Projection.h"
#include "core/data/RunDetails.h"
#include "core/io/Destination.h"
#include "core/kmeans/Run.h"

namespace lloydscope {

struct Workspace;

/// The most points that a run file's preview holds.
constexpr std::int64_t previewPoints = 200'000;

/// Writes the run's whole timeline, with `shown` as its labels, centroids and counts. `preview` has
/// at most previewPoints points, and any part of `details` may be empty. The file appears whole or
/// not at all, and never replaces the dataset's source. With a `workspace`, this run is the one
/// that it shows. Nothing of a column that was left out is written. Throws Cancelled or Error.
void writeRunFile(Destination destination, const DatasetInfo& dataset, const Run& run,
                  const Snapshot& shown, const PointCloud& preview, Monitor& monitor,
                  const RunDetails& details = {}, const ClusterNames& names = {},
                  const Workspace* workspace = nullptr);

struct SavedRun {
    DatasetInfo dataset;
    /// If the history cannot step, `run.last` is the snapshot that was written.
    Run run;
    int shownIteration = 0;
    PointCloud preview;
    RunDetails details = {};
    ClusterNames names = {};
};

/// Throws Cancelled, or Error for a file that is damaged or comes from a newer version. Whatever
/// it returns is consistent: labels, moves and preview rows are all in range.
SavedRun readRunFile(const std::string& file, Monitor& monitor);

} // namespace lloydscope
