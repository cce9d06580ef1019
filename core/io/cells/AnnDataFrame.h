#pragma once

#include "core/io/cells/Frame.h"

// AnnData's data frames: groups since version 0.7, and compound datasets before. Everything here
// throws hdf5::Failure.
namespace lloydscope::cells {

bool isAnnDataFrame(hid_t object);

/// The frame at `path` within the AnnData group `data`; an empty one if there is none.
Frame readAnnDataFrame(hid_t data, const std::string& path);

} // namespace lloydscope::cells
