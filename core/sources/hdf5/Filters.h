#pragma once

#include "core/base/Memory.h"
#include "core/sources/hdf5/Hdf5.h"

#include <array>
#include <cstddef>
#include <optional>
#include <span>

// Undoes the filters of stored chunks, for libhdf5 and without it.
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

/// The cause of a Failure, whichever code has undone the filter.
constexpr const char* failedUnpacking = "its compressed data cannot be unpacked";

/// Gives libhdf5 our codecs and, for Blosc, Blosc2 and the rest, the plug-ins of the hdf5plugin
/// package, after any that HDF5_PLUGIN_PATH names. Only the first call does anything.
void installFilters();

/// Undoes our codecs, shuffling and Fletcher's checksum, on any number of threads at once.
class ChunkPipeline {
public:
    /// From a dataset's creation properties. None if they name another filter.
    static std::optional<ChunkPipeline> of(hid_t creation, std::size_t chunkBytes);

    /// Turns a stored chunk into its elements. `skipped` has a bit for each filter that the writer
    /// left out. Throws Failure for damage.
    void unpack(Buffer<std::byte>& chunk, unsigned skipped, Buffer<std::byte>& spare) const;

private:
    struct Filter {
        H5Z_filter_t id;
        std::array<unsigned, 8> options;
        const Codec* codec; ///< Null unless it compresses.
    };

    std::vector<Filter> m_filters;
    std::size_t m_chunkBytes = 0;
};

} // namespace lloydscope::hdf5
