#pragma once

#include <filesystem>
#include <string>

namespace lloydscope::hdf5 {

/// The folder that one entry of an HDF5_..._PREFIX variable names. A leading "${ORIGIN}" stands for
/// `origin`, the folder of the file that refers to another.
inline std::filesystem::path prefixFolder(std::string prefix, const std::filesystem::path& origin) {
    if (constexpr std::string_view mark = "${ORIGIN}"; prefix.starts_with(mark))
        prefix.replace(0, mark.size(), origin.string() + '/');
    return prefix;
}

} // namespace lloydscope::hdf5
