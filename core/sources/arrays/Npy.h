#pragma once

#include "core/sources/FileFormat.h"
#include "core/sources/arrays/FlatStore.h"

// An array as NumPy describes it, in a file of its own or within another. Everything here throws
// Failure, and a `monitor` outlives what is opened with it.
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

    bool isText() const { return kind == Kind::Bytes || kind == Kind::Unicode; }
};

struct Header {
    array::Extent shape;
    bool isFortranOrder = false;
    bool isStructured = false;
    std::vector<Field> fields; ///< One, without a name, unless the array is structured.
    std::int64_t elementBytes = 0;
    std::int64_t start = 0; ///< Of the elements in the file.
};

constexpr std::string_view signature = "\x93NUMPY";

/// Of the bytes that numpy.save writes.
Header readHeader(const array::ByteReader& bytes);

/// Decodes NumPy's kind of text.
std::string toUtf8(const std::u32string& text);

/// `size` is that of the bytes, header included.
MatrixShape measureArray(const Header& header, std::int64_t size);

/// For an array without an obstacle. A structured one is a table: numbers are its columns, and
/// texts and times its annotations.
std::unique_ptr<RowSource> openArray(const array::ByteReader& bytes, const Header& header,
                                     SourceInfo info, const Monitor& monitor);

/// For an array with one number, time or text at each place of its first axis.
AnnotationReader openVector(const array::ByteReader& bytes, const Header& header,
                            const Monitor& monitor);

} // namespace lloydscope::npy
