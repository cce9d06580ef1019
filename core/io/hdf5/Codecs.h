#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace lloydscope::hdf5 {

/// Undoes one compression filter, on any number of threads at once. The usual plug-ins for these
/// trust their input: a damaged chunk can make them crash or never end.
struct Codec {
    int filter;
    /// Returns the bytes written, or 0 for damage. If `plain` is too small, returns a larger size
    /// to try. `options` are the filter's own values.
    std::size_t (*unpack)(std::span<const std::byte> packed, std::span<const unsigned> options,
                          std::span<std::byte> plain);
};

/// gzip, LZF, bzip2, Zstandard, LZ4 and bitshuffle.
extern const std::array<Codec, 6> codecs;

} // namespace lloydscope::hdf5
