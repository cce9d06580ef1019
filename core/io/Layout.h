#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"
#include "core/io/hdf5/Hdf5Storage.h"

#include <memory>

namespace lloydscope {

/// Somewhere a matrix may be: a dataset or group of an HDF5 file, the root too, or a whole file of
/// another kind. It owns nothing.
struct Place {
    std::string file; ///< Absolute.
    std::string path; ///< "/" for the root, and for a file that is not HDF5.
    hid_t root = H5I_INVALID_HID;
    hid_t object = H5I_INVALID_HID;
    bool isGroup = false;
    /// One of the object's MatrixShape::fields, with which `path` then ends; else empty.
    std::string field;
    /// The names of the object's attributes, which spare a call of libhdf5 per layout.
    std::vector<std::string> attributes;
    /// What the user has said about the file.
    ReadOptions reading = {};

    bool has(std::string_view attribute) const;
};

/// How likely it is that a user came for a matrix.
enum class Prominence {
    Auxiliary, ///< Axis values, graphs, matrices whose rows are the main one's columns.
    Ordinary,
    Main ///< What the format itself calls the data.
};

/// The matrix that a place holds, or why it holds none.
struct MatrixShape {
    std::int64_t rows = 0;
    int columns = 0;
    std::optional<hdf5::Obstacle> obstacle = {};
    std::string layout = {}; ///< Becomes SourceInfo::layout; empty for a plain array.
    Prominence prominence = Prominence::Ordinary;
    /// Whether a group's members are only this matrix's parts, and nobody's data.
    bool ownsMembers = false;
    /// Further matrices inside the object, which libhdf5 does not see as objects. Each is listed,
    /// measured and opened as a member of it.
    std::vector<std::string> fields = {};
};

/// One way of storing a matrix. A file layouts/SomeNameLayout.cpp that defines `extern constinit
/// const Layout someName` in the namespace `layouts` is all it takes to add one.
///
/// The functions, and the readers of a source's annotations, throw hdf5::Failure with a cause, or
/// Error with a whole message.
struct Layout {
    /// Of the layouts that recognise a place, the first in this order takes it.
    enum class Reach {
        Format,     ///< One tool's files: AnnData, MATLAB.
        Convention, ///< What several tools write: compound tables, compressed rows.
        Anything    ///< Any dataset, any group, any text.
    };

    Reach reach = Reach::Format;
    bool isHdf5 = true;
    /// Asked once, of the root; null stands for yes.
    bool (*suitsFile)(const Place& root) = nullptr;
    /// Asked of every object of a file that suits, so it must be quick.
    bool (*recognises)(const Place& place) = nullptr;
    /// Reads no more than a few values, and none of the matrix's.
    MatrixShape (*measure)(const Place& place) = nullptr;
    /// For a place without an obstacle. `info` has the address, the layout's name and the measured
    /// shape; the source describes itself with it, and corrects what the address changes. The
    /// source keeps ids of its own. `monitor` outlives it.
    std::unique_ptr<RowSource> (*open)(const Place& place, SourceInfo info,
                                       const Monitor& monitor) = nullptr;
};

/// The layouts that suit one file.
class FileLayouts {
public:
    explicit FileLayouts(const Place& root);

    /// The one that takes this place, or null.
    const Layout* find(const Place& place) const;

private:
    std::vector<const Layout*> m_layouts;
};

/// The place of an open object.
Place placeOf(const std::string& file, const std::string& path, hid_t root, hid_t object);

} // namespace lloydscope
