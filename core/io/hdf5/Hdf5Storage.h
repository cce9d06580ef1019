#pragma once

#include "core/io/hdf5/Hdf5.h"

#include <optional>

namespace lloydscope::hdf5 {

/// Why something cannot be read.
struct Obstacle {
    std::string problem; ///< A phrase that follows "it": "holds text".
    std::string remedy;  ///< A sentence.
};

/// Whether at least this share of a dataset is stored or, for a virtual one, mapped.
bool isWritten(hid_t dataset, double share);

/// What keeps a dataset's stored values out of reach: a filter that is not installed, a vast extent
/// with next to nothing in it or, for a virtual dataset, a source that is gone. libhdf5 would
/// silently read the last two as fill values.
std::optional<Obstacle> storageObstacle(hid_t dataset);

inline bool isVirtual(hid_t dataset) {
    return H5Pget_layout(Handle(H5Dget_create_plist(dataset))) == H5D_VIRTUAL;
}

/// A virtual dataset's name for a source, from a pattern in which "%b" counts from 0 and "%%" is
/// "%".
std::string numbered(const std::string& pattern, int block);

inline bool isNumbered(const std::string& pattern) {
    return numbered(pattern, 0) != numbered(pattern, 1);
}

/// None if it is missing or unreadable.
std::optional<Handle> openVirtualSource(hid_t dataset, const std::string& file,
                                        const std::string& path);

/// The extent of a dataset's chunks; empty if it has none.
std::vector<hsize_t> chunkExtent(hid_t dataset);

} // namespace lloydscope::hdf5
