#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"
#include "core/io/Hdf5Storage.h"

#include <memory>

namespace lloydscope {

/// The matrix that an object holds, or why it holds none.
struct MatrixShape {
    std::int64_t rows = 0;
    int columns = 0;
    std::optional<hdf5::Obstacle> obstacle;
};

/// One way of storing a matrix in an HDF5 dataset or group. To add one, write a file that defines
/// it, and list it here and in findLayout(). The functions throw hdf5::Failure.
struct Layout {
    bool (*recognises)(hid_t object);
    /// Reads no values, since a catalogue asks this of every object.
    MatrixShape (*measure)(hid_t object);
    /// For an object without an obstacle. `info` has the measured shape, and `monitor` may be null.
    std::unique_ptr<RowSource> (*open)(hdf5::Handle object, SourceInfo info,
                                       const Monitor* monitor);
};

/// Any dataset, as it is stored.
extern const Layout denseLayout;
/// A group of compressed rows or columns. It is named and refused, lest its parts pass for data.
extern const Layout sparseLayout;

/// The most specific layout that recognises the object, or null.
const Layout* findLayout(hid_t object);

} // namespace lloydscope
