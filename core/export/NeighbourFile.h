#pragma once

#include "core/matrix/Dataset.h"
#include "core/neighbours/Neighbours.h"
#include "core/store/AtomicFile.h"

namespace lloydscope {

/// Writes an HDF5 file with a line of /indices and /distances for each source row of `queries`,
/// which may be `rows` itself. It appears whole or not at all. Throws Cancelled or Error.
void writeNeighbourFile(const Destination& destination, const Neighbours& neighbours,
                        const DatasetInfo& rows, const DatasetInfo& queries, Monitor& monitor);

} // namespace lloydscope
