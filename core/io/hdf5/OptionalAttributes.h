#pragma once

#include "core/io/hdf5/Hdf5.h"

#include <optional>

// Attributes that a file may lack or hold in another type than its format asks for. Both give
// nothing. Everything here throws Failure if the file is damaged.
namespace lloydscope::hdf5 {

std::vector<std::string> textsIfAny(hid_t object, const std::string& name);
/// The first of them, without blanks around it.
std::string textIfAny(hid_t object, const std::string& name);

/// Numbers and truth values of any type, or one number written as text.
std::vector<double> numbersIfAny(hid_t object, const std::string& name);
/// The first of them.
std::optional<double> numberIfAny(hid_t object, const std::string& name);

/// The attribute "units", or else "unit".
std::string unitOf(hid_t object);

} // namespace lloydscope::hdf5
