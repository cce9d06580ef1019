#pragma once

#include "core/sources/arrays/FlatStore.h"

// The header of a classic NetCDF file: CDF-1, CDF-2 or CDF-5.
namespace lloydscope::cdf {

struct Type {
    array::NumberFormat format;
    std::string_view defaultFill; ///< As stored.
    bool isText = false;
};

struct Dimension {
    std::string name;
    std::int64_t length = 0;
    bool isRecord = false;
};

struct Attribute {
    std::string name;
    Type type;
    std::string values; ///< As stored.
};

struct Variable {
    std::string name;
    std::vector<std::size_t> dimensions;
    std::vector<Attribute> attributes;
    Type type;
    bool isRecord = false;
    std::int64_t start = 0; ///< In the file.
    std::int64_t bytes = 0; ///< Of all values, or of those in one record.
};

struct Header {
    std::vector<Dimension> dimensions;
    std::vector<Attribute> attributes;
    std::vector<Variable> variables;
    std::int64_t recordBytes = 0;
};

/// Throws Failure for a damaged header, or for a file that ends before its last value.
Header readHeader(const array::RawFile& file);

} // namespace lloydscope::cdf
