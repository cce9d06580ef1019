#pragma once

#include "core/data/Monitor.h"
#include "core/io/array/Numbers.h"
#include "core/io/array/RawFile.h"
#include "core/io/hdf5/Hdf5.h"

#include <memory>
#include <optional>

// The ways to a dataset's numbers. libhdf5 works under one lock for the whole process, so where it
// can tell where the bytes lie, they are read and unpacked without it. Everything here throws
// Failure, and `monitor` outlives the store.
namespace lloydscope::hdf5 {

/// The fastest store for a dataset of numbers that is not empty, or for a field of its records.
std::unique_ptr<array::Store> openStore(hid_t dataset, const std::string& field,
                                        const Monitor& monitor);

/// Reads any such dataset, on one core.
std::unique_ptr<array::Store> openLibraryStore(hid_t dataset, const std::string& field,
                                               const Monitor& monitor);

/// Null for chunks that only libhdf5 can find or unpack.
std::unique_ptr<array::Store> openChunkStore(hid_t dataset, const array::Element& element,
                                             std::shared_ptr<const array::RawFile> file,
                                             const Monitor& monitor);

/// The type of a dataset or, unless `field` is empty, of that member of it.
Handle valueType(hid_t dataset, const std::string& field);

/// The format of a number type, if it has a usual one.
std::optional<array::NumberFormat> formatOf(hid_t type);

/// Whether H5Dchunk_iter can be trusted. It reports wrong positions for an extensible array that
/// grows along a later axis.
bool canListChunks(hid_t dataset);

/// The number of the chunk that holds a position, the last axis fastest; none beyond the extent.
template <typename Position>
std::optional<std::int64_t> chunkIndex(const array::Extent& extent, const array::Extent& chunk,
                                       const Position* position) {
    std::int64_t index = 0;
    for (std::size_t axis = 0; axis < extent.size(); ++axis) {
        if (hsize_t(position[axis]) >= hsize_t(extent[axis]))
            return std::nullopt;
        index = index * ((extent[axis] - 1) / chunk[axis] + 1) +
                std::int64_t(position[axis]) / chunk[axis];
    }
    return index;
}

inline array::Extent signedExtent(const std::vector<hsize_t>& extent) {
    return {extent.begin(), extent.end()};
}

} // namespace lloydscope::hdf5
