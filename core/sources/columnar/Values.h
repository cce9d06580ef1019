#pragma once

#include "core/sources/columnar/ColumnFile.h"

// Arrow's arrays as numbers and as annotations.
namespace lloydscope::columnar {

bool isNumber(const arrow::DataType& type);
/// The type of the numbers in a list, which may be nested; null for any other type.
std::shared_ptr<arrow::DataType> numbersInList(const arrow::DataType& type);
/// Whether annotationOf() gives text.
bool givesText(const arrow::DataType& type);

/// The rows of an array of lists. Nested lists count as one.
struct Lists {
    explicit Lists(const arrow::Array& lists);

    Values items;
    /// Into the items, one per row and one more. A null row may have any length.
    std::vector<std::int64_t> starts;

    std::int64_t length(std::int64_t row) const { return starts[row + 1] - starts[row]; }
};

/// A null becomes NaN.
template <Real T>
void copyNumbers(const arrow::Array& numbers, T* target);

/// An empty text differs from a null. Bytes that are no text become a data URI, and a list JSON.
Annotation annotationOf(const arrow::Array& values);

} // namespace lloydscope::columnar
