#pragma once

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
    bool json = false;
};

struct ClusterRequest {
    enum class Output { None, RunFile, LabelsCsv };

    std::string file;
    std::string dataset;   ///< Empty for the file's obvious matrix.
    std::string centroids; ///< "FILE:PATH", or empty.
    Output output = Output::None;
    std::string outputFile;
    Options options;
    bool hasK = false; ///< If not, `centroids` decides K.
    bool json = false;
};

using Request = std::variant<TextRequest, ListRequest, ClusterRequest>;

/// Throws UsageError.
Request parseArguments(int argc, const char* const* argv);

} // namespace lloydscope::cli
