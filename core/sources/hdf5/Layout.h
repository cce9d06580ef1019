#pragma once

#include "core/sources/hdf5/Hdf5.h"

// The ways in which tools store matrices in HDF5. Each is defined in the folder layouts.
namespace lloydscope::hdf5 {

struct Layout;

/// A dataset or group, the root too, where a matrix may be. It owns no id.
struct Place {
    /// The root of a file. Asks each layout whether it suits the file.
    static Place rootOf(const std::string& name, hid_t id);
    /// Another object of the same file.
    Place at(const std::string& itsPath, hid_t itsObject) const;

    bool has(std::string_view attribute) const;
    /// The first of the file's layouts that recognises this place; null for a type definition.
    const Layout* layout() const;
    /// The group of this place: the object itself, or the one around a dataset.
    std::string groupPath() const;

    std::string file; ///< Absolute.
    std::string path;
    hid_t root = H5I_INVALID_HID;
    hid_t object = H5I_INVALID_HID;
    bool isGroup = false;
    /// The names of the object's attributes, which spare a call of libhdf5 per layout.
    std::vector<std::string> attributes = {};
    /// Those that suit the file.
    std::vector<const Layout*> layouts = {};
    /// One of the object's MatrixShape::fields, with which `path` then ends; else empty.
    std::string field = {};
};

/// The functions, and the readers of a source's annotations, throw Failure with a cause, or Error
/// with a whole message. To add a layout, name it in the table in Layout.cpp.
struct Layout {
    /// Asked once, of the root; null stands for yes.
    bool (*suitsFile)(const Place& root) = nullptr;
    /// Asked of every object of a file that suits, so it must be quick.
    bool (*recognises)(const Place& place) = nullptr;
    /// Reads no more than a few values, and none of the matrix's.
    MatrixShape (*measure)(const Place& place) = nullptr;
    /// For a place without an obstacle. `info` has the address and what was measured; the source
    /// describes itself with it, and corrects what the address changes. The source keeps ids of its
    /// own. `monitor` outlives it.
    std::unique_ptr<RowSource> (*open)(const Place& place, SourceInfo info,
                                       const Monitor& monitor) = nullptr;
};

/// These take what no other does: any dataset as it is stored, and any group as datasets that
/// happen to be equally long.
extern const Layout denseLayout, looseGroupLayout;

/// Lists all places of a file, as FileFormat::list() does.
Catalogue listFile(const std::string& file, Monitor& monitor, const OutlineListener& listener);
/// The same for the twin of `file`.
Catalogue listTwin(const std::string& file, hid_t twin, Monitor& monitor);
/// Opens the place that `info` names in an open file, as FileFormat::open() does.
std::unique_ptr<RowSource> openDataset(hid_t file, SourceInfo info, const Monitor& monitor);

} // namespace lloydscope::hdf5
