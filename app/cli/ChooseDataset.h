#pragma once

#include "app/cli/Arguments.h"
#include "core/io/Catalogue.h"

namespace lloydscope::cli {

/// The path of the file's obvious matrix. Without one, throws an Error that names the likeliest
/// and shows it after `howToName`, such as "--dataset ".
std::string chooseDataset(const Catalogue& catalogue, const std::string& howToName);

/// Throws Cancelled or Error. `monitor` must outlive the source.
/// `columns`, as a recipe has them, tell whether a table's vectors or its plain columns are meant.
std::unique_ptr<RowSource> openRequested(const SourceRequest& request, Monitor& monitor,
                                         const std::string& columns = {});

} // namespace lloydscope::cli
