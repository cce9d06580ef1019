#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"
#include "core/io/npy/Header.h"

#include <memory>

namespace lloydscope::npy {

/// A structured array as a table of `info.rows` rows: numbers are its columns, and texts and times
/// its annotations. `monitor` outlives the source.
std::unique_ptr<RowSource> openRecords(const std::shared_ptr<const array::RawFile>& file,
                                       const Header& header, SourceInfo info,
                                       const Monitor& monitor);

} // namespace lloydscope::npy
