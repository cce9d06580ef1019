#pragma once

#include "core/io/hdf5/Hdf5.h"

#include <set>

namespace lloydscope::hdf5 {

/// The path of each link, and "PATH@NAME" for each attribute. Links to other files are not
/// followed. Throws Failure.
inline std::set<std::string> partsOfFile(hid_t file) {
    struct Visit {
        std::set<std::string> parts;
        std::string path;
    } visit;
    const auto addLink = [](hid_t, const char* path, const H5L_info2_t*, void* data) {
        static_cast<Visit*>(data)->parts.insert(path);
        return herr_t(H5_ITER_CONT);
    };
    const auto addObject = [](hid_t root, const char* path, const H5O_info2_t*, void* data) {
        const auto addAttribute = [](hid_t, const char* name, const H5A_info_t*, void* state) {
            auto& found = *static_cast<Visit*>(state);
            found.parts.insert(found.path + '@' + name);
            return herr_t(H5_ITER_CONT);
        };
        static_cast<Visit*>(data)->path = path;
        return H5Aiterate_by_name(root, path, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, addAttribute,
                                  data, H5P_DEFAULT);
    };
    check(H5Lvisit2(file, H5_INDEX_NAME, H5_ITER_NATIVE, addLink, &visit));
    check(H5Ovisit3(file, H5_INDEX_NAME, H5_ITER_NATIVE, addObject, &visit, H5O_INFO_BASIC));
    return std::move(visit.parts);
}

} // namespace lloydscope::hdf5
