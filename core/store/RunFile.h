#pragma once

#include "core/base/Monitor.h"
#include "core/kmeans/Run.h"
#include "core/matrix/ClusterNames.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/OwnAnnotation.h"
#include "core/matrix/Projection.h"
#include "core/matrix/RunDetails.h"
#include "core/matrix/SavedView.h"
#include "core/store/AtomicFile.h"

namespace lloydscope {

/// The most points that a run file's preview holds.
constexpr std::int64_t previewPoints = 200'000;

struct SavedRun {
    DatasetInfo dataset;
    /// If the history cannot step, `run.last` is the snapshot that was written.
    Run run;
    int shownIteration = 0;
    PointCloud preview;
    RunDetails details = {};
    ClusterNames names = {};
};

/// One run of a workspace.
struct ListedRun {
    /// From 1, and unique in its workspace.
    int number = 1;
    std::string name = {};
    std::shared_ptr<const DatasetInfo> dataset = {};
    std::shared_ptr<const Run> run = {};
    int shownIteration = 0;
    /// At most previewPoints points.
    std::shared_ptr<const PointCloud> preview = {};
    /// Those of that iteration, or null.
    std::shared_ptr<const RunDetails> details = {};
    ClusterNames names = {};
};

/// Runs on the datasets of one source, and what a window showed of them.
struct Workspace {
    /// By rising number. A parent comes before the runs within it.
    std::vector<ListedRun> runs;
    /// The place in `runs` of the one at the file's root: all that a reader of run files sees.
    std::size_t shown = 0;
    /// Source rows that the shown run has, ascending.
    std::vector<std::int64_t> selection = {};
    SavedView view = {};
    OwnAnnotations annotations = {};
};

/// Writes the run's whole timeline, with `shown` as its labels, centroids and counts. `preview` has
/// at most previewPoints points, and any part of `details` may be empty. The file appears whole or
/// not at all, and never replaces the dataset's source. With a `workspace`, this run is the one
/// that it shows. Nothing of a column that was left out is written. Throws Cancelled or Error.
void writeRunFile(Destination destination, const DatasetInfo& dataset, const Run& run,
                  const Snapshot& shown, const PointCloud& preview, Monitor& monitor,
                  const RunDetails& details = {}, const ClusterNames& names = {},
                  const Workspace* workspace = nullptr);

/// Throws Cancelled, or Error for a file that is damaged or comes from a newer version. Whatever
/// it returns is consistent: labels, moves and preview rows are all in range.
SavedRun readRunFile(const std::string& file, Monitor& monitor);

/// The whole of a run file, with `main` as what readRunFile made of it. Throws Cancelled, or Error
/// if the workspace is damaged. A plain run file gives none.
std::optional<Workspace> readWorkspace(const std::string& file, const ListedRun& main,
                                       Monitor& monitor);

/// Of a run file. Throws Error.
bool holdsWorkspace(const std::string& file);
/// As number 1, without a name.
ListedRun asListed(SavedRun saved);

} // namespace lloydscope
