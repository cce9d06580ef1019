#pragma once

#include "core/base/Communicator.h"
#include "core/export/Export.h"
#include "core/kmeans/Options.h"
#include "core/kmeans/Sweep.h"
#include "core/matrix/Recipe.h"

// What a front end asks of the pipeline. A request says what to compute, and a Context where, and
// who is told. Whatever is left empty takes the default that all front ends share.
namespace lloydscope {

/// A matrix as a user names it.
struct SourceRequest {
    /// At least one. Several with equal columns make one matrix.
    std::vector<std::string> files;
    /// None for the obvious matrix, and several to combine them as columns.
    std::vector<std::string> datasets = {};
    ReadOptions reading = {};
};

/// The rows that another file names; without a file, all rows.
struct RowRequest {
    /// A list of row numbers, or of a 0 or 1 for each row. A run file, an export of rows and a file
    /// with one obvious matrix need no dataset.
    SourceAddress list = {};
    /// With any, `list` is a run file, and the rows are those of these clusters.
    std::vector<int> clusters = {};
};

/// The matrix to cluster, and how it is made from its source.
struct DataRequest {
    SourceRequest source;
    RowRequest rows = {};
    /// suggestRecipe() completes it, and `rows` decides its `within`.
    Recipe recipe = {};
};

struct ClusterRequest {
    DataRequest data;
    /// With `centroids`, K may be 0 for as many as there are.
    Options options = {};
    /// The start, in the units of the prepared data; without a file, `options.init` chooses it.
    SourceAddress centroids = {};
    /// Without a file, nothing is written and no checkpoint is kept.
    ExportRequest output = {};
    double checkpointSeconds = 600;
    /// Whether to go on from the output's checkpoint, if there is one.
    bool resume = false;
};

/// To label rows with a saved run's preparation and centroids.
struct AssignRequest {
    /// Of its recipe, only `where` counts.
    DataRequest data;
    std::string model; ///< A run file.
    /// These only choose the engine.
    Options options = {};
    ExportRequest output = {};
};

struct SweepRequest {
    DataRequest data;
    std::vector<int> ks; ///< Ascending, and at least one.
    Options options = {};
};

struct NeighboursRequest {
    DataRequest data;
    int count = 15;
    /// They are prepared as the data's rows are. Without a file, those rows are the queries.
    SourceAddress queries = {};
    /// These only choose the engine.
    Options options = {};
    /// An HDF5 file. Only the name and the rules count.
    ExportRequest output = {};
};

struct MapRequest {
    DataRequest data;
    MapOptions map = {};
    /// Only what chooses the machine counts.
    Options options = {};
    /// A CSV, TSV or .npy file. Only the name and the rules count.
    ExportRequest output = {};
};

/// A run in a run file, and what that file does not know about the run's source.
struct SavedRunRequest {
    std::string file;
    std::string name = {};       ///< Of a workspace's run; empty for the one that it showed.
    std::string sourceFile = {}; ///< Where the source has moved to, or empty.
    ReadOptions reading = {};
};

struct ExportRunRequest {
    SavedRunRequest run;
    ExportRequest output;
};

struct CompareRequest {
    SavedRunRequest run;
    /// A run file, or one whole number for each row. Without a file, it is the first run's.
    SourceAddress other = {};
    std::string otherName = {}; ///< Of the other run in its workspace, or empty.
    /// An annotation or a column of the run's source, in place of `other`.
    std::string annotation = {};
    std::string output = {}; ///< A CSV or TSV file for the table, or empty.
    bool force = false;
};

/// What the pipeline tells while it works, on the calling thread. Each may be empty.
struct Listeners {
    using Text = std::function<void(const std::string& sentences)>;

    /// Is called as soon as a warning is known, since it may be a reason not to wait for the end.
    Text warning = {};
    /// What has become of the checkpoint.
    Text note = {};
    /// The run goes on from a checkpoint, which has this many iterations.
    std::function<void(int iterations)> resumed = {};
    /// The history so far, and at last the whole.
    IterationListener iteration = {};
    SweepListener sweep = {};
};

/// Where a request is served. `Context{monitor}` is one process with the memory that is free.
struct Context {
    Monitor& monitor;
    /// Watches over the writing of a run. If it is not `monitor`, a run that has been cancelled
    /// there is still saved.
    Monitor& writing = monitor;
    Listeners listeners = {};
    /// The most bytes to take for the rows' values; 0 for what is free.
    std::int64_t memoryLimit = 0;

    /// The processes that share the work. All make the same request, and the first writes.
    Communicator& ranks = alone();
    /// How many of them share this machine's memory.
    int localRanks = 1;
    /// Whether a rank may take any GPU that it sees, and not only those that the options name.
    bool takesAnyGpu = true;

    /// Opens sources whose use keeps to the memory limit.
    SourceOpener opener() const;
    void warn(std::span<const std::string> warnings) const;
    void note(const std::string& sentences) const;

    static Communicator& alone();
};

} // namespace lloydscope
