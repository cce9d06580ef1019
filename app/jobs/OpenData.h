#pragma once

#include "core/analysis/Palette.h"
#include "core/analysis/Placement.h"
#include "core/export/Result.h"
#include "core/io/Catalogue.h"
#include "core/prepare/TakeOverview.h"

// The reading that a session has its worker do. Each function throws Cancelled or Error.
namespace lloydscope {

/// openSource, or an example for an address without a file: the window's SourceOpener.
std::unique_ptr<RowSource> openRows(const SourceAddress& address, const Monitor& monitor);

/// A source before any recipe is applied to it. Shared between threads as a constant.
struct SourcePreview {
    SourceAddress address;
    Overview overview;
    /// The default recipe for an example, which is meant to be seen as it is.
    Suggestion suggestion;
    /// Whether loading takes no more than a moment, and so need not wait to be asked for.
    bool isSmall = false;
};

SourcePreview previewSource(const SourceAddress& address, Monitor& monitor);

/// A dataset that is ready to be drawn. Shared between threads as a constant.
struct OpenData {
    DatasetInfo info;
    /// Every row, on the first principal components or as clustered; or a run file's preview.
    std::shared_ptr<const Placement> placement;
    /// For exports: that preview, or just the placement's projection.
    PointCloud cloud;
    /// Null when only a run file's preview is at hand, which can be stepped but not clustered.
    std::shared_ptr<const Dataset> dataset;
    /// For a saved run, where the points or the centroids come from, and why.
    std::string provenance;
};

/// Reads, prepares and projects a source.
OpenData readData(const SourceAddress& address, const Recipe& recipe, Monitor& monitor);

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
};

/// `dataset` may be null.
FinishedRun judgeRun(Run run, const Dataset* dataset);

/// A run that comes from a run file, with its data.
struct RunWithData {
    OpenData data;
    FinishedRun finished;
};

struct ReopenedRun : RunWithData {
    /// The source's; without the source, just the run's dataset.
    Catalogue catalogue;
    /// Null without the source.
    std::shared_ptr<const SourcePreview> source;
};

/// Reads a run file, and its source too if that is unchanged and where it was or beside the run
/// file. Otherwise, or on cancel while the source is read, the run comes with its preview.
ReopenedRun reopenRun(const std::string& file, Monitor& monitor);

/// Prepares the rows that meet `where` as the run in `runFile` had its own prepared, and labels
/// them with its centroids. `options` only chooses the engine.
RunWithData labelWithRun(const SourceAddress& address, const std::string& where,
                         const std::string& runFile, const Options& options, Monitor& monitor);

} // namespace lloydscope
