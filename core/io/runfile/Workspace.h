#pragma once

#include "core/data/SavedView.h"
#include "core/io/runfile/RunFile.h"

namespace lloydscope {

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
};

/// The whole of a run file, with `main` as what readRunFile made of it. Throws Cancelled, or Error
/// if the workspace is damaged. A plain run file gives none.
std::optional<Workspace> readWorkspace(const std::string& file, const ListedRun& main,
                                       Monitor& monitor);

/// As number 1, without a name.
ListedRun asListed(SavedRun saved);

} // namespace lloydscope
