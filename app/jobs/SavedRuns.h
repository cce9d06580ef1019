#pragma once

#include "app/jobs/RunList.h"
#include "core/analysis/RowSet.h"
#include "core/io/runfile/Workspace.h"

// Between run files and the list of runs. For a worker; each function throws Cancelled or Error.
namespace lloydscope {

/// All that a run file held, with the data of the run that it showed.
struct Reopened {
    std::vector<KeptRun> runs;
    int shown = 0;
    /// The source's; without the source, just that run's dataset.
    Catalogue catalogue = {};
    /// Null for a plain run file.
    std::shared_ptr<const SavedView> view = {};
    std::shared_ptr<const RowSet> selection = {};
    /// Why there is only one run of a workspace; else empty.
    std::string damage = {};
};

/// readSourceAs(), but false if the source does not open. Fetching it will say why.
bool tryToReadAs(DatasetInfo& info, const ReadOptions& given, const Monitor& monitor);

/// Reads a run file, and its source too if that is unchanged and where it was or beside the run
/// file. Otherwise, or on cancel while the source is read, the run comes with its preview.
Reopened reopenRuns(const std::string& file, Monitor& monitor, const ReadOptions& reading = {});

/// The one run that a run file shows, with its data, for a list of runs on the source of `open`.
/// It is an Error if that does not hold the run's data.
KeptRun readRunOf(const std::shared_ptr<const OpenData>& open, const std::string& file,
                  Monitor& monitor);

/// `selection` may be null, and has rows of the run numbered `shown`.
Workspace workspaceOf(const std::vector<KeptRun>& runs, int shown, const RowSet* selection,
                      const SavedView& view, Monitor& monitor);

} // namespace lloydscope
