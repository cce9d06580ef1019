#pragma once

#include "core/io/array/FlatStore.h"
#include "core/io/hdf5/Hdf5Storage.h"

// Datasets whose values lie in raw files of their own. libhdf5 looks for those only in the working
// folder, and reads zeros where they end too soon. `creation` is the dataset's property list.
namespace lloydscope::hdf5 {

/// A raw file that is missing or too short.
std::optional<Obstacle> externalObstacle(hid_t dataset, hid_t creation);

/// Reads the raw files as one.
array::ByteReader externalReader(hid_t dataset, hid_t creation);

} // namespace lloydscope::hdf5
