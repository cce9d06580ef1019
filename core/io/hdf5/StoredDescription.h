#pragma once

#include "core/data/SourceInfo.h"
#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/Hdf5Attributes.h"

#include <array>

// Parts of a source's description, as our own files hold them. Everything here throws Failure or
// Cancelled.
namespace lloydscope::hdf5 {

/// A group with the attributes name, unit and length, and the dataset `values`.
inline void writeAxis(hid_t file, const std::string& path, const Axis& axis,
                      const Monitor& monitor) {
    const Handle group = createGroup(file, path);
    writeText(group, "name", axis.name);
    writeText(group, "unit", axis.unit);
    writeNumber(group, "length", axis.length);
    writeArray(file, path + "/values", axis.values, monitor);
}

inline Axis readAxis(hid_t file, const std::string& path, const Monitor& monitor) {
    const Handle group(H5Oopen(file, path.c_str(), H5P_DEFAULT));
    Axis axis{readText(group, "name"), readText(group, "unit"),
              readNumber<std::int64_t>(group, "length"),
              readArray<double>(file, path + "/values", ArrayReader::anyLength, monitor, 0,
                                Gaps::Allowed)};
    if (axis.length < 1 || (!axis.values.empty() && std::ssize(axis.values) != axis.length))
        throw Failure(wholePath(file, path) + " has the wrong length");
    return axis;
}

/// In the order of Subject.
constexpr std::array subjectNames{"matrix", "table", "cells", "spectra"};

inline void writeSubject(hid_t object, Subject subject) {
    writeText(object, "subject", subjectNames.at(std::size_t(subject)));
}

inline Subject readSubject(hid_t object) {
    const auto found = std::ranges::find(subjectNames, readText(object, "subject"));
    return found == subjectNames.end() ? Subject::Matrix : Subject(found - subjectNames.begin());
}

} // namespace lloydscope::hdf5
