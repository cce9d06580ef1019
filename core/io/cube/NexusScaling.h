#pragma once

#include "core/io/cube/Cube.h"

// An NXdata group corrects a field to (field + offset) x scaling factor. Each of the two is one
// number, or an array: for each pixel, for each image, or for each value.
namespace lloydscope::cube {

/// Sets the packing or the correction of a cube that has its axes. Throws hdf5::Failure, or Error
/// if an offset or factor does not fit it.
void readNexusScaling(hid_t group, const std::string& field, bool isSignal, Cube& cube);

/// As valuesIn(), for a field of the group.
std::function<Annotation()> scaledValuesIn(hid_t group, const std::string& field);

} // namespace lloydscope::cube
