#pragma once

#include "core/data/RowSource.h"

#include <algorithm>

namespace lloydscope {

/// How many rows one read of a pass over a source takes: a few megabytes' worth or, within reason,
/// the whole bands that it reads fastest.
inline std::int64_t sourceBlockRows(const RowSource& source) {
    const SourceInfo& info = source.info();
    const std::int64_t width =
        1 + source.storedValues().value_or(info.rows * info.columns) / info.rows;
    const std::int64_t usual = 1 + (1 << 20) / width;
    const std::int64_t band = std::max<std::int64_t>(1, source.blockRows());
    return std::min(info.rows, band <= usual ? usual / band * band : std::min(band, 32 * usual));
}

} // namespace lloydscope
