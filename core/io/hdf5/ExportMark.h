#pragma once

#include "core/io/hdf5/Hdf5Attributes.h"

// The root attribute by which an HDF5 export is known again.
namespace lloydscope::hdf5 {

constexpr const char* exportMark = "lloydscope_export";

/// The name of the export format that wrote a file; empty for any other file.
inline std::string exportKind(hid_t root) {
    try {
        return readText(root, exportMark);
    } catch (const Failure&) {
        return {};
    }
}

/// Throws Failure.
inline void markAsExport(hid_t root, const std::string& kind) {
    if (hasAttribute(root, exportMark))
        check(H5Adelete(root, exportMark));
    writeText(root, exportMark, kind);
}

} // namespace lloydscope::hdf5
