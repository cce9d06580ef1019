#pragma once

#include "core/io/cube/Cube.h"

namespace lloydscope::cube {

/// Describes the axes of a signal by the attributes of its NXdata group, or by the older ones of
/// the fields. Throws hdf5::Failure.
void readNexusAxes(const Place& group, hid_t signal, Cube& cube);

} // namespace lloydscope::cube
