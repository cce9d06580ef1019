#pragma once

#include <algorithm>
#include <string>

// Absolute paths within a file.
namespace lloydscope::hdf5 {

/// The path of the group that holds an object: "/obsm" for "/obsm/X_pca", and "/" for "/X".
inline std::string parentOf(const std::string& path) {
    return path.substr(0, std::max<std::size_t>(1, path.rfind('/')));
}

/// An object's name in that group: "X_pca".
inline std::string lastNameOf(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

} // namespace lloydscope::hdf5
