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

inline array::Extent signedExtent(const std::vector<hsize_t>& extent) {
    return {extent.begin(), extent.end()};
}

} // namespace lloydscope::hdf5
