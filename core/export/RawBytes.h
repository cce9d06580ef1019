#pragma once

#include "core/data/Monitor.h"
#include "core/io/AtomicFile.h"

#include <algorithm>
#include <bit>
#include <span>

namespace lloydscope {

static_assert(std::endian::native == std::endian::little, "Exports declare little-endian values.");

template <typename T>
std::string_view rawBytes(std::span<const T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Appends `count` values, `valueAt(index)` each, as they lie in memory. Throws Cancelled or Error.
template <typename ValueAt>
void appendValues(const ByteSink& append, std::int64_t count, Monitor& monitor,
                  const ValueAt& valueAt) {
    using Value = decltype(valueAt(std::int64_t()));
    std::vector<Value> piece;
    for (std::int64_t first = 0; first < count; first += std::ssize(piece)) {
        monitor.report(Phase::Writing, double(first) / double(count));
        piece.resize(std::min<std::int64_t>(1 << 18, count - first));
        for (std::int64_t index = 0; index < std::ssize(piece); ++index)
            piece[index] = valueAt(first + index);
        append(rawBytes<Value>(piece));
    }
    monitor.report(Phase::Writing, 1);
}

} // namespace lloydscope
