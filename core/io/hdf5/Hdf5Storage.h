#pragma once

#include "core/io/hdf5/Hdf5.h"

#include <optional>

namespace lloydscope::hdf5 {

/// Why something cannot be read.
struct Obstacle {
    std::string problem; ///< A phrase that follows "it": "holds text".
    std::string remedy;  ///< A sentence.
};

/// Whether at least this share of a dataset is stored or, for a virtual one, mapped.
bool isWritten(hid_t dataset, double share);

/// What keeps a dataset's stored values out of reach: a filter that is not installed, a vast extent
/// with next to nothing in it or, for a virtual dataset, a source that is gone. libhdf5 would
/// silently read the last two as fill values.
std::optional<Obstacle> storageObstacle(hid_t dataset);

/// The extent of a dataset's chunks; empty if it has none.
std::vector<hsize_t> chunkExtent(hid_t dataset);

} // namespace lloydscope::hdf5
