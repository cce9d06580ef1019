#pragma once

#include "core/io/Layout.h"

namespace lloydscope {

/// Whether this is a readable file with something other than HDF5 in it. For all else,
/// hdf5::openFile either opens it or says why not.
bool isPlainFile(const std::string& file);

/// The one place of such a file.
Place placeOfPlainFile(const std::string& file, const ReadOptions& reading);

/// The layout that takes such a file. If there is none, throws an Error that says what the file
/// seems to be and how to convert it.
const Layout& layoutOfPlainFile(const Place& place);

/// Whether a layout takes this place only as a group of datasets that happen to be equally long.
inline bool isLooseGroup(const Layout& layout, const Place& place) {
    return place.isGroup && layout.reach == Layout::Reach::Anything;
}

} // namespace lloydscope
