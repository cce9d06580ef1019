#pragma once

#include "core/io/Catalogue.h"

// Arguments of the form FILE:PATH.
namespace lloydscope::cli {

/// The dataset is what follows the colon, and may be empty.
SourceAddress splitArgument(const std::string& argument);

/// The values of a matrix that has one column, or one that is named `column`. Without a dataset,
/// the file's obvious one is taken; `howToName` is for the error if there is none. Throws Cancelled
/// or Error.
Annotation readOneColumn(SourceAddress address, const std::string& column,
                         const std::string& howToName, Monitor& monitor);

} // namespace lloydscope::cli
