#pragma once

#include "core/data/ClusterNames.h"
#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/data/Projection.h"
#include "core/data/RunDetails.h"
#include "core/export/Reload.h"
#include "core/kmeans/Run.h"

namespace lloydscope {

struct Workspace;

/// A run, and whatever of its data is at hand. An export fetches the rest if it needs it.
struct Result {
    DatasetInfo info;
    std::shared_ptr<const Run> run;
    /// The iteration to export.
    Snapshot shown;
    /// Null after readResult. Without a matrix, its rows are read block by block.
    std::shared_ptr<const Dataset> dataset = {};
    /// The picture's points, any number of them; if null, they are projected when needed.
    std::shared_ptr<const PointCloud> cloud = {};
    /// Those of `shown`, as a run file had them.
    std::shared_ptr<const RunDetails> details = {};
    /// openSource if empty.
    SourceOpener open = {};
    ClusterNames names = {};
    /// Has a run file do without whatever would take a pass over the source.
    bool sparesSource = false;
};

/// Reads a run file. If its source is not where it was but beside the run file, `info` points
/// there. `name` picks a workspace's run, by name or else by number, in place of the one that it
/// shows. Throws Cancelled or Error.
Result readResult(const std::string& runFile, Monitor& monitor, const std::string& name = {});

/// The same as for a dataset. With an encoding, the row names are read from the source again.
void readSourceAs(Result& result, const ReadOptions& given, const Monitor& monitor);

} // namespace lloydscope
