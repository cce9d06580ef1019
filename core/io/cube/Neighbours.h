#pragma once

#include "core/io/cube/Cube.h"

namespace lloydscope::cube {

/// Whether a dataset or an attribute near this dataset is named like a spectral axis. Quick.
bool hasSpectralNeighbour(const Place& place);

/// Makes such a vector the cube's spectral axis if its length is that of just one axis. Throws
/// hdf5::Failure.
void adoptSpectralNeighbour(const Place& place, Cube& cube);

} // namespace lloydscope::cube
