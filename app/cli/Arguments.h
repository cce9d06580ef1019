#pragma once

#include "core/data/Recipe.h"
#include "core/export/Export.h"
#include "core/kmeans/Options.h"

#include <optional>
#include <stdexcept>
#include <variant>

namespace lloydscope::cli {

/// A command line that makes no sense, whatever the files hold.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Only to print the help or the version.
struct TextRequest {
    std::string text;
};

struct ListRequest {
    std::string file;
    ReadOptions reading;
    bool json = false;
};

/// A matrix as the command line names it.
struct SourceRequest {
    std::vector<std::string> files;
    /// None for the obvious matrix, and several to combine them as columns.
    std::vector<std::string> datasets;
    ReadOptions reading;
    /// At most one of these confines the work to some rows: "FILE:PATH", or "RUN:N,N".
    std::string rows;
    std::string within;
};

struct PreviewRequest {
    SourceRequest source;
    std::int64_t headRows = 5;
    bool json = false;
};

/// To cluster rows or, with a model, to label them.
struct ClusterRequest {
    SourceRequest source;
    Recipe recipe;
    std::string centroids; ///< "FILE:PATH", or empty.
    std::string model;     ///< A run file, or empty.
    ExportRequest output;  ///< Without a file if nothing is to be written.
    Options options;
    bool hasK = false;            ///< If not, `centroids` or `model` decides K.
    bool hasDevice = false;       ///< If not, a rank may take any GPU that it sees.
    std::int64_t memoryLimit = 0; ///< In bytes; 0 for what is free.
    double checkpointSeconds = 600;
    bool resume = false;
    bool json = false;
};

struct SweepRequest {
    SourceRequest source;
    Recipe recipe;
    std::vector<int> ks;
    Options options;
    bool hasDevice = false;
    std::int64_t memoryLimit = 0;
    bool json = false;
};

struct ExportRunRequest {
    std::string runFile;
    std::string runName;    ///< Of a workspace's run, or empty.
    std::string sourceFile; ///< Where the source has moved to, or empty.
    ReadOptions reading;    ///< What the run does not say about its source.
    ExportRequest output;
    std::int64_t memoryLimit = 0;
    bool json = false;
};

struct CompareRequest {
    std::string runFile;
    /// A second run file or "FILE:PATH". With neither this nor `annotation`, the first again.
    std::string other;
    std::string annotation;
    /// Of a workspace's runs: for the first file, and then for the second.
    std::vector<std::string> runNames;
    std::string sourceFile; ///< Where the source has moved to, or empty.
    ReadOptions reading;    ///< What the run does not say about its source.
    std::string output;     ///< A CSV file, or empty.
    bool force = false;
    bool json = false;
};

using Request = std::variant<TextRequest, ListRequest, PreviewRequest, ClusterRequest, SweepRequest,
                             ExportRunRequest, CompareRequest>;

/// Throws UsageError.
Request parseArguments(int argc, const char* const* argv);

} // namespace lloydscope::cli
