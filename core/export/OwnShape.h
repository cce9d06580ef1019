#pragma once

#include "core/export/Export.h"
#include "core/io/hdf5/Hdf5.h"

// Knowing an export again by its header or shape, where a file system keeps no extended attribute.
namespace lloydscope {

/// Whether `file` looks like what the request writes for this source. `hasNames` is whether
/// clusters have names.
bool hasShapeOf(const std::string& file, const ExportRequest& request, const SourceInfo& source,
                bool hasNames);

/// Notes in a finished HDF5 export how many parts it has, so that an addition shows. One that the
/// user has named never counts as unchanged. Throws hdf5::Failure.
void countOwnParts(hid_t file, const ExportRequest& request);

} // namespace lloydscope
