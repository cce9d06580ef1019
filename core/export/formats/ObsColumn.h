#pragma once

#include "core/data/Monitor.h"
#include "core/io/hdf5/Hdf5DiskFile.h"

#include <span>
#include <vector>

// A categorical column in the obs of an AnnData file, in the encoding that the file has.
// Everything here throws hdf5::Failure, Cancelled or Error.
namespace lloydscope::formats {

struct ObsColumn {
    std::string name;
    /// One per observation, each an index into `categories`; -1 is missing.
    std::span<const std::int32_t> codes;
    std::vector<std::string> categories;
};

/// `original` and `copy` are the same AnnData group in two files, and the copy is in `file`.
void addObsColumn(hid_t original, hid_t copy, hdf5::DiskFile& file, const ObsColumn& column,
                  const Monitor& monitor);

} // namespace lloydscope::formats
