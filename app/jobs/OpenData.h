#pragma once

#include "core/data/Dataset.h"
#include "core/data/Projection.h"
#include "core/io/Catalogue.h"
#include "core/kmeans/Run.h"

// The reading that a session has its worker do. Each function throws Cancelled or Error.
namespace lloydscope {

/// The most points that are projected for the picture; a larger dataset shows a fixed sample.
constexpr std::int64_t pictureBudget = 2'000'000;

/// A dataset that is ready to be drawn. Shared between threads as a constant.
struct OpenData {
    DatasetInfo info;
    PointCloud cloud;
    /// Null when only a run file's preview is at hand, which can be stepped but not clustered.
    std::shared_ptr<const Dataset> dataset;
    /// For a reopened run, whether the points come from its source or its preview, and why.
    std::string provenance;
};

/// openSource, or an example for an address without a file: the window's SourceOpener.
std::unique_ptr<RowSource> openRows(const SourceAddress& address, const Monitor& monitor);

/// Reads and projects a dataset. With an empty `file`, `dataset` names an example.
OpenData readData(const std::string& file, const std::string& dataset, Monitor& monitor);

struct ReopenedRun {
    /// The source's; without the source, just the run's dataset.
    Catalogue catalogue;
    OpenData data;
    Run run;
    int shownIteration = 0;
};

/// Reads a run file, and its source too if that is unchanged and where it was or beside the run
/// file. Otherwise, or on cancel while the source is read, the run comes with its preview.
ReopenedRun reopenRun(const std::string& file, Monitor& monitor);

} // namespace lloydscope
