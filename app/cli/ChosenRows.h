#pragma once

#include "app/cli/Arguments.h"

namespace lloydscope::cli {

/// The rows of `source` that --within or --rows names; with neither, all. It adds the files that
/// they come from to the output's inputs. Throws Cancelled, or Error if they are not rows of that
/// source, or the output is the file that names them.
RowChoice chosenRows(const SourceRequest& request, RowSource& source, ExportRequest& output,
                     const SourceOpener& open, std::vector<std::string>& warnings,
                     Monitor& monitor);

} // namespace lloydscope::cli
