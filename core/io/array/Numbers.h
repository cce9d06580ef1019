#pragma once

#include "core/io/array/Store.h"

#include <cstddef>

namespace lloydscope::array {

/// A number as processors hold it: an integer of 1, 2, 4 or 8 bytes, an IEEE float of 2, 4 or 8, or
/// a long double.
struct NumberFormat {
    enum class Kind { Signed, Unsigned, Float };

    Kind kind = Kind::Float;
    int bytes = 8;
    bool isSwapped = false; ///< Its byte order is not this processor's.

    bool operator==(const NumberFormat&) const = default;
    bool isExactInFloat() const { return bytes <= (kind == Kind::Float ? 4 : 2); }
    /// Whether the target takes these bytes as they are.
    bool matches(const Target& target) const;
};

/// The numbers in each element of a stored array: one, or a small array of them, whose axes follow
/// the stored array's. The element may be a record with more in it.
struct Element {
    NumberFormat format;
    std::int64_t bytes = 0;
    std::int64_t offset = 0; ///< Of the first number.
    Extent extent = {};

    /// `outer`, followed by the element's own axes.
    Extent extended(Extent outer) const;
    /// In bytes, along all axes of a packed array of `outer` elements.
    Extent strides(const Extent& outer) const;
};

/// Converts a box of `size` numbers, which lie `strides` bytes apart and need no alignment.
void convert(NumberFormat format, const std::byte* numbers, const Extent& strides,
             const Extent& size, const Target& target);

} // namespace lloydscope::array
