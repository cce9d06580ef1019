#pragma once

#include "app/jobs/OpenData.h"
#include "core/analysis/Palette.h"
#include "core/export/Result.h"

namespace lloydscope {

/// A run that has ended, with what the window says about it.
struct FinishedRun {
    std::shared_ptr<const Run> run;
    /// Set if the clusters merely follow the rows' totals. It is among the run's warnings too.
    std::string totalsWarning;
    /// What a run file held for the iteration that it was saved at.
    std::shared_ptr<const RunDetails> details = {};
    int savedIteration = 0;
    ClusterNames names = {};
    Palette palette = {};
    /// Whether the history has been moved to a temporary file.
    bool isOnDisk = false;
    /// The run file that it, or its centroids, came from; else empty.
    std::string origin = {};
};

/// `dataset` may be null.
FinishedRun judgeRun(std::shared_ptr<const Run> run, const Dataset* dataset);

/// `shown` is an iteration of the run.
Result resultOf(const std::shared_ptr<const OpenData>& data, const FinishedRun& finished,
                Snapshot shown);

struct RunWithData {
    OpenData data;
    FinishedRun finished;
};

/// Prepares the rows that `recipe` chooses as the run in `runFile` had its own prepared, and labels
/// them with its centroids. `options` only chooses the engine. Throws Cancelled or Error.
RunWithData labelWithRun(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe,
                         const std::string& runFile, const Options& options, Monitor& monitor);

} // namespace lloydscope
