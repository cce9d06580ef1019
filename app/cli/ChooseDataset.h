#pragma once

#include "core/io/Catalogue.h"

namespace lloydscope::cli {

/// The path of the file's obvious matrix. Without one, throws an Error that names the likeliest
/// and shows it after `howToName`, such as "--dataset ".
std::string chooseDataset(const Catalogue& catalogue, const std::string& howToName);

} // namespace lloydscope::cli
