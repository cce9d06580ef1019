#pragma once

#include "core/io/Catalogue.h"
#include "core/io/hdf5/Hdf5.h"

namespace lloydscope {

/// The paths in a file, with no more than their kinds. It goes level by level and stops after a
/// quarter of a second, so the deepest groups of a vast tree may still lack their members. Throws
/// hdf5::Failure or Cancelled.
Catalogue readOutline(const std::string& file, hid_t opened, const Monitor& monitor);

} // namespace lloydscope
