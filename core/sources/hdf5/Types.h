#pragma once

#include "core/matrix/Annotation.h"
#include "core/sources/hdf5/Hdf5.h"

#include <cstddef>
#include <type_traits>

// Stored types, and their values in memory. Everything here throws Failure.
namespace lloydscope::hdf5 {

/// "float32", "uint8", "bool", "text", "compound", "float64[3]" and so on, for people.
std::string typeName(hid_t type);

/// The enumeration by which h5py and others store truth values.
bool isBool(hid_t type);

/// Integers, floats and bool.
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

/// The type of a dataset or, unless `field` is empty, of that member of it.
Handle valueType(hid_t dataset, const std::string& field);

/// A compound type that reads just this field as `type`; `type` itself if `field` is empty.
Handle asField(Handle type, const std::string& field);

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

/// Values of one stored type in memory, `stride` bytes apart.
struct StoredValues {
    const std::byte* first = nullptr;
    std::size_t stride = 0;
    std::int64_t count = 0;
};

/// A plain value within a record, or an array of them.
struct Member {
    enum class Kind {
        Number, ///< Bool too, as an enumeration or as PyTables' bit field.
        Text,   ///< Strings and other enumerations.
        Complex,
        Other
    };

    std::string name; ///< "position.x" in a nested compound; empty if the record is no compound.
    Kind kind = Kind::Other;
    Handle type;                 ///< Of one value.
    std::vector<hsize_t> extent; ///< Empty for a single value.
    std::size_t offset = 0;      ///< Bytes into the record.

    std::int64_t width() const;
    /// "name", or "name[2]" for an element of an array.
    std::string nameOf(std::int64_t element) const;
    bool isExactInFloat() const;

    /// For numbers: integers stay integers, or become text where int64 cannot hold one.
    Annotation decode(const StoredValues& values) const;
    std::vector<double> decodeNumbers(const StoredValues& values) const;
};

/// The members of a type in their order, with nested compounds spread out.
std::vector<Member> membersOf(hid_t type, const std::string& name = {});

/// The name of a member of a compound type or an enumeration.
std::string memberName(hid_t type, int index);

/// The names of the members of a dataset's compound type, in order; none for another type.
std::vector<std::string> fieldNames(hid_t dataset);

} // namespace lloydscope::hdf5
