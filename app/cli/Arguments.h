#pragma once

#include "core/pipeline/Request.h"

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
};

struct PreviewRequest {
    SourceRequest source;
    std::int64_t headRows = 5;
};

/// What a command line asks for.
struct Arguments {
    std::string subcommand; ///< Empty for a TextRequest.
    std::variant<TextRequest, ListRequest, PreviewRequest, ClusterRequest, AssignRequest,
                 SweepRequest, NeighboursRequest, MapRequest, ExportRunRequest, CompareRequest>
        request;
    std::int64_t memoryLimit = 0; ///< In bytes; 0 for what is free.
    bool namesDevice = false;
    bool json = false;
};

/// Throws UsageError.
Arguments parseArguments(int argc, const char* const* argv);

} // namespace lloydscope::cli
