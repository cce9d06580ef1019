#pragma once

#include "core/io/hdf5/Hdf5Types.h"

// Attributes of an object. Everything here throws Failure.
namespace lloydscope::hdf5 {

bool hasAttribute(hid_t object, const std::string& name);

/// Strings of fixed or variable length, one or several.
std::vector<std::string> readTexts(hid_t object, const std::string& name);
/// A scalar or an array of one.
std::string readText(hid_t object, const std::string& name);

void writeTexts(hid_t object, const std::string& name, const std::vector<std::string>& texts);
void writeText(hid_t object, const std::string& name, const std::string& text);

void readScalar(hid_t object, const std::string& name, hid_t type, void* value);
void writeScalar(hid_t object, const std::string& name, hid_t type, const void* value);

template <typename T>
T readNumber(hid_t object, const std::string& name) {
    T value{};
    readScalar(object, name, nativeType<T>(), &value);
    return value;
}

template <typename T>
void writeNumber(hid_t object, const std::string& name, T value) {
    writeScalar(object, name, nativeType<T>(), &value);
}

} // namespace lloydscope::hdf5
