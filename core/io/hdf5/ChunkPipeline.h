#pragma once

#include "core/data/Bulk.h"
#include "core/io/hdf5/Codecs.h"
#include "core/io/hdf5/Hdf5.h"

#include <optional>

namespace lloydscope::hdf5 {

/// Undoes our codecs, shuffling and Fletcher's checksum, on any number of threads at once.
class ChunkPipeline {
public:
    /// From a dataset's creation properties. None if they name another filter.
    static std::optional<ChunkPipeline> of(hid_t creation, std::size_t chunkBytes);

    /// Turns a stored chunk into its elements. `skipped` has a bit for each filter that the writer
    /// left out. Throws Failure for damage.
    void unpack(Bulk<std::byte>& chunk, unsigned skipped, Bulk<std::byte>& spare) const;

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
