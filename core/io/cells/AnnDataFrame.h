#pragma once

#include "core/io/cells/Frame.h"

// AnnData's data frames: groups since version 0.7, and compound datasets before. Everything here
// throws hdf5::Failure.
namespace lloydscope::cells {

bool isAnnDataFrame(hid_t object);

/// For an element that declares a type, or a version of one, that is not known here. `part` names
/// it if it is not the matrix itself.
std::optional<hdf5::Obstacle> encodingObstacle(hid_t object, const std::string& part = {});

/// The same for what names the rows of the frame at `path`: the frame, and its index.
std::optional<hdf5::Obstacle> indexObstacle(hid_t data, const std::string& path);

/// The frame at `path` within the AnnData group `data`; an empty one if there is none.
Frame readAnnDataFrame(hid_t data, const std::string& path, bool keepsFill = false);

} // namespace lloydscope::cells
