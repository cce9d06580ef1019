#pragma once

#include "core/base/Monitor.h"
#include "core/export/Reload.h"
#include "core/kmeans/History.h"
#include "core/kmeans/Run.h"
#include "core/matrix/ClusterNames.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/OwnAnnotation.h"
#include "core/matrix/Projection.h"
#include "core/matrix/RowFeed.h"
#include "core/matrix/RunDetails.h"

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
    /// Null, or the one that the user has made for the source's rows. It has groups.
    std::shared_ptr<const OwnAnnotation> annotation = {};
    /// If set, a run file is written without the parts that would take a pass over the source.
    bool sparesSource = false;
};

/// Reads a run file. If its source is not where it was but beside the run file, `info` points
/// there. `name` picks a workspace's run, by name or else by number, in place of the one that it
/// shows. Throws Cancelled or Error.
Result readResult(const std::string& runFile, Monitor& monitor, const std::string& name = {});

/// Gives a result from readResult() the annotation of its file: see annotationsOf(). Returns a
/// warning if the workspace is damaged, and else nothing. Throws Cancelled.
std::vector<std::string> readOwnAnnotation(Result& result, const std::string& runFile,
                                           Monitor& monitor);

/// The same as for a dataset. With an encoding, the row names are read from the source again.
void readSourceAs(Result& result, const ReadOptions& given, const Monitor& monitor);

/// Adds a warning to a run that has labelled new rows with a model's centroids, if they lie far
/// further from those than the model's own rows did.
void warnIfUnlikeModel(Run& labelled, const Result& model);

// A result's picture and distances, for rows that are not held. Each rank reads its share, and the
// first gets the answer. These throw Cancelled or Error.

/// As fitProjection and projectRows.
PointCloud projectFeed(RowFeed& feed, const DatasetInfo& info, std::int64_t maxPoints,
                       Communicator& ranks, Monitor& monitor);

/// As rowDistances.
std::vector<double> feedDistances(RowFeed& feed, const Snapshot& shown, Communicator& ranks,
                                  Monitor& monitor);

} // namespace lloydscope
