#pragma once

#include "core/analysis/CrossTable.h"

namespace lloydscope {

/// One line for each cell that has rows, with the groups by their names or else their numbers.
std::string crossTableAsCsv(const CrossTable& table, const ClusterNames& firstNames,
                            const ClusterNames& secondNames, char separator = ',');

} // namespace lloydscope
