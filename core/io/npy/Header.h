#pragma once

#include "core/io/array/Numbers.h"
#include "core/io/array/RawFile.h"

namespace lloydscope::npy {

/// One value in each element. Nested fields and small arrays are spelled out: "hit.xyz[2]".
struct Field {
    enum class Kind { Number, Time, Bytes, Unicode, Complex, Object, Opaque };

    std::string name;
    Kind kind = Kind::Opaque;
    /// Of a number, of the count that stands for a time, or of one letter.
    array::NumberFormat format = {};
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
};

struct Header {
    array::Extent shape;
    bool isFortranOrder = false;
    bool isStructured = false;
    std::vector<Field> fields; ///< One, without a name, unless the array is structured.
    std::int64_t elementBytes = 0;
    std::int64_t start = 0; ///< Of the elements in the file.
};

bool hasSignature(const array::RawFile& file);

Header readHeader(const array::RawFile& file);

} // namespace lloydscope::npy
