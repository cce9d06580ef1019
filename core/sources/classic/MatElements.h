#pragma once

#include "core/sources/arrays/FlatStore.h"

// The data elements of a MAT-file of level 5, which versions 5 to 7 write. Each is a tag with a
// type and a size, then its data. Everything here throws Failure.
namespace lloydscope::mat {

constexpr std::int64_t headerBytes = 128;

struct Element {
    std::uint32_t type = 0;
    std::int64_t start = 0; ///< Of its data.
    std::int64_t bytes = 0;

    std::int64_t end() const { return start + bytes; }
};

/// Reads the elements inside a variable. It only goes forward, since they may be compressed.
class ElementCursor {
public:
    /// The elements are the data of `holder`.
    ElementCursor(array::ByteReader stream, const Element& holder, bool isSwapped);

    bool isAtEnd() const { return m_position >= m_end; }
    Element next();
    /// The parts of the next element, which must be an array.
    ElementCursor nextArray();
    std::string nextText();
    std::vector<std::int64_t> nextIntegers();

    array::NumberFormat formatOf(const Element& numbers) const;
    std::int64_t countOf(const Element& numbers) const;
    /// The last number of the element that next() has just given, which must have one.
    std::int64_t lastOf(const Element& numbers);

private:
    std::string dataOf(const Element& element);
    std::vector<std::int64_t> integersOf(const Element& numbers);

    array::ByteReader m_stream;
    std::int64_t m_position;
    std::int64_t m_end;
    bool m_isSwapped;
};

struct Variable {
    ElementCursor parts;
    /// Reads at the cursor's positions, in any order and from any thread. Its first call unpacks a
    /// compressed variable into a temporary file, and tests the checksum.
    array::ByteReader values;
};

/// Calls `use` for each variable of a file. `monitor` outlives their readers.
void forEachVariable(const std::string& name, const Monitor& monitor,
                     const std::function<void(Variable)>& use);

} // namespace lloydscope::mat
