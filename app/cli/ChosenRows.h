#pragma once

#include "app/cli/Arguments.h"

namespace lloydscope::cli {

/// The rows of `source` that --within or --rows names; with neither, all. Throws Cancelled, or
/// Error if they are not rows of that source, or `output` is the file that names them.
RowChoice chosenRows(const SourceRequest& request, const SourceInfo& source,
                     const std::string& output, const SourceOpener& open, Monitor& monitor);

} // namespace lloydscope::cli
