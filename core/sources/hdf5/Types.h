#pragma once

#include "core/data/Annotation.h"
#include "core/io/hdf5/Hdf5.h"

#include <cstddef>

namespace lloydscope::hdf5 {

/// Values of one stored type in memory, `stride` bytes apart.
struct StoredValues {
    const std::byte* first = nullptr;
    std::size_t stride = 0;
    std::int64_t count = 0;
};

/// A plain value within a record, or an array of them. The functions throw Failure.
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

} // namespace lloydscope::hdf5
