#pragma once

#include "core/io/hdf5/Hdf5.h"

#include <type_traits>

namespace lloydscope::hdf5 {

/// "float32", "uint8", "bool", "text", "compound", "float64[3]" and so on.
std::string typeName(hid_t type);

/// Integers, floats and the enumeration that stands for bool.
bool isNumber(hid_t type);

/// HDF5's own complex class, and the pairs of floats that h5py, PyTables, MATLAB and NetCDF write.
/// Other pairs under those names are records, such as the integers `r` and `i`.
bool isComplex(hid_t type);

/// Whether every value of a number type converts to float32 without loss.
bool isExactInFloat(hid_t type);

/// The lengths of an array type; empty for any other.
std::vector<hsize_t> arrayExtent(hid_t type);

/// The type of an array type's members, or any other type itself.
Handle scalarType(hid_t type);

/// UTF-8 text of any length, or of `size` bytes padded with zeros.
Handle textType(std::size_t size = H5T_VARIABLE);

template <typename T>
hid_t nativeType() {
    if constexpr (std::is_same_v<T, float>) {
        return H5T_NATIVE_FLOAT;
    } else if constexpr (std::is_same_v<T, double>) {
        return H5T_NATIVE_DOUBLE;
    } else if constexpr (std::is_same_v<T, std::int32_t>) {
        return H5T_NATIVE_INT32;
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
        return H5T_NATIVE_INT64;
    } else {
        static_assert(std::is_same_v<T, std::uint64_t>);
        return H5T_NATIVE_UINT64;
    }
}

} // namespace lloydscope::hdf5
