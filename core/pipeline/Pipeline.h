#pragma once

#include "core/analysis/CrossTable.h"
#include "core/pipeline/Opening.h"
#include "core/pipeline/Request.h"

// The whole way from a request to its outcome, on the calling thread:
//
//     Monitor monitor;
//     runCluster({.data = {{{"cells.h5ad"}}}, .options = {.k = 10}}, {monitor}).run->last.labels
//
// Each refuses what it can before the long work, and throws Cancelled or Error. A front end that
// stops between the stages, as the window does, calls those itself: Opening.h, ChosenRows.h,
// PreparedData.h and exportResult().
namespace lloydscope {

struct PreviewOutcome : SourcePreview {
    double bytesNeeded = 0; ///< With the suggested recipe.
    double bytesFree = 0;
};

PreviewOutcome runPreview(const SourceRequest& request, std::int64_t headRows,
                          const Context& context);

struct RunOutcome {
    /// Without a matrix if the rows were streamed or shared.
    std::shared_ptr<const Dataset> dataset;
    /// It has every warning but those of writing.
    std::shared_ptr<const Run> run;
    std::string recipeReason = {}; ///< Why the recipe has parts that were not given, or empty.
    std::string model = {};        ///< The run file whose centroids labelled the rows, or empty.
    std::string outputFile = {};   ///< Empty if nothing was written.
    double readSeconds = 0;
    double writeSeconds = 0; ///< With the preview's projection.
    bool interrupted = false;
    /// How many rows a curated output has.
    std::optional<std::int64_t> outputRows = {};
};

/// A cancelled run keeps its finished iterations, and never replaces a finished result.
RunOutcome runCluster(const ClusterRequest& request, const Context& context);
RunOutcome runAssign(const AssignRequest& request, const Context& context);

struct SweepOutcome {
    DatasetInfo dataset;
    std::string recipeReason; ///< Why the recipe has parts that were not given, or empty.
    Sweep sweep;
    double readSeconds = 0;
    double sweepSeconds = 0;
};

SweepOutcome runSweep(const SweepRequest& request, const Context& context);

/// Of a search for neighbours, or of a map.
struct GraphOutcome {
    DatasetInfo dataset;
    std::string recipeReason; ///< Why the recipe has parts that were not given, or empty.
    int neighbours = 0;
    /// How many rows have got neighbours, or a place.
    std::int64_t queries = 0;
    /// Null for a search.
    std::shared_ptr<const RowMap> map = {};
    std::string outputFile = {};
    std::vector<std::string> warnings = {};
    double readSeconds = 0;
    double computeSeconds = 0;
    double writeSeconds = 0;
};

/// These two hold all rows in one process.
GraphOutcome runNeighbours(const NeighboursRequest& request, const Context& context);
GraphOutcome runMap(const MapRequest& request, const Context& context);

struct ExportOutcome {
    std::string file;
    std::string format;
    std::vector<std::string> warnings = {};
    /// How many rows a curated file has.
    std::optional<std::int64_t> rows = {};
};

ExportOutcome runExport(const ExportRunRequest& request, const Context& context);

struct Compared {
    std::string title;
    ClusterNames names;
};

struct CompareOutcome {
    Compared first;
    Compared second;
    CrossTable table;
    std::string outputFile;
    std::vector<std::string> warnings;
};

CompareOutcome runCompare(const CompareRequest& request, const Context& context);

/// Throws Error for a table that may have to be turned, unless the recipe has steps.
void requireOriented(RowSource& source, const Recipe& recipe);
/// The rows of a request, which are held to that. Throws Cancelled or Error.
std::unique_ptr<RowSource> openRequested(const DataRequest& request, const Context& context);

} // namespace lloydscope
