#pragma once

#include "app/cli/Processes.h"
#include "core/export/Reload.h"
#include "core/kmeans/Options.h"
#include "core/run/Workload.h"

namespace lloydscope::cli {

/// A dataset's rows as this process has them: all in memory, its share in memory, or its share to
/// be read again in each pass.
class InputRows {
public:
    /// With a `model`, the rows are prepared as its rows were. `memoryLimit` is 0 for what is free.
    /// Throws Cancelled or Error.
    InputRows(std::unique_ptr<RowSource> source, const Recipe& recipe, const DatasetInfo* model,
              std::int64_t memoryLimit, Processes& processes, Monitor& monitor);

    const std::shared_ptr<const Dataset>& dataset() const { return m_dataset; }
    Workload workload() const;
    /// The options for this process: with its own GPU, and its part of the history. Without
    /// `hasDevice`, a rank may get any GPU that it sees. All ranks call this together.
    Options fitted(Options options, bool hasDevice) const;
    /// What is to be said before a run, since it may be why that is refused or not worth waiting
    /// for: the dataset's warnings, and where the run will be slow or go beyond the memory limit.
    std::vector<std::string> earlyWarnings(const Options& options, bool choosesSeeds) const;

private:
    std::vector<std::string> feedWarnings(const Options& options) const;

    Processes& m_processes;
    std::int64_t m_memoryLimit;
    std::unique_ptr<RowSource> m_source;
    std::shared_ptr<const Dataset> m_dataset;
    /// Null if the dataset has its matrix.
    std::unique_ptr<RowFeed> m_feed;
    Matrix m_share;
    bool m_hasFitted = false;
};

/// Opens sources whose use keeps to a memory limit.
SourceOpener openerWithin(std::int64_t memoryLimit);

} // namespace lloydscope::cli
