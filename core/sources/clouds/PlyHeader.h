#pragma once

#include "core/sources/arrays/Store.h"

#include <optional>
#include <string>
#include <string_view>

// Stanford's polygon format. Everything here throws Failure.
namespace lloydscope::ply {

struct Property {
    std::string name;
    array::NumberFormat format;
    /// For a list, that of the count before its items.
    std::optional<array::NumberFormat> countFormat;
};

/// Each of its instances has all its properties in turn.
struct Element {
    std::string name;
    std::int64_t count = 0;
    std::vector<Property> properties;

    bool hasLists() const;
    /// Of an instance in binary, with empty lists.
    std::int64_t leastBytes() const;
};

struct Header {
    bool isText = false;
    /// Those that lie before the vertices, and then these. Whatever follows is never read.
    std::vector<Element> elements;
    std::int64_t start = 0; ///< Of the first element in the file.
    std::int64_t lines = 0;

    const Element& vertices() const { return elements.back(); }
};

Header readHeader(const std::string& file);

/// Takes the first word and the blanks before it off `line`, and returns the word.
std::string_view takeWord(std::string_view& line);

} // namespace lloydscope::ply
