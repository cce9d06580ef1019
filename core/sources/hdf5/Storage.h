#pragma once

#include "core/sources/arrays/FlatStore.h"
#include "core/sources/hdf5/Hdf5.h"

#include <optional>

// Where a dataset's bytes lie, and whether they are there. Everything here throws Failure.
namespace lloydscope::hdf5 {

/// Whether at least this share of a dataset is stored or, for a virtual one, mapped.
bool isWritten(hid_t dataset, double share);

/// What keeps a dataset's stored values out of reach: a filter that is not installed, a vast extent
/// with next to nothing in it or, for a virtual dataset, a source that is gone. libhdf5 would
/// silently read the last two as fill values.
std::optional<Obstacle> storageObstacle(hid_t dataset);

/// The extent of a dataset's chunks; empty if it has none.
std::vector<hsize_t> chunkExtent(hid_t dataset);

/// Whether the corners in forEachChunk() can be trusted. libhdf5 reports wrong positions for an
/// extensible array that grows along a later axis.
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

/// Calls `visit(corner, skipped, address, bytes)` for each stored chunk, until it returns false. It
/// must not throw. `skipped` has a bit for each filter that the writer left out.
template <typename Visit>
void forEachChunk(hid_t dataset, Visit visit) {
    const auto call = [](const hsize_t* corner, unsigned skipped, haddr_t address, hsize_t bytes,
                         void* data) noexcept -> int {
        return (*static_cast<Visit*>(data))(corner, skipped, address, bytes) ? H5_ITER_CONT
                                                                             : H5_ITER_STOP;
    };
    check(H5Dchunk_iter(dataset, H5P_DEFAULT, call, &visit));
}

/// Some of a dataset's bytes, in a raw file of their own.
struct ExternalPart {
    std::string name; ///< As the dataset spells it.
    off_t offset = 0;
    hsize_t bytes = 0;
};

ExternalPart externalPart(hid_t creation, unsigned index);

/// Reads the raw files as one. libhdf5 looks for them only in the working folder, and reads zeros
/// where they end too soon.
array::ByteReader externalReader(hid_t dataset, hid_t creation);

} // namespace lloydscope::hdf5
