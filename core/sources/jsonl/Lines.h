#pragma once

#include "core/sources/text/Lines.h"

#include <functional>

// The values in the lines of a JSON Lines file.
namespace lloydscope::jsonl {

using csv::Piece;

/// A value that is not null. It is valid while it is being visited.
struct Value {
    /// Text is also whatever is none of the others, written as JSON.
    enum class Kind { Integer, Real, Vector, Text };

    std::int64_t line = 0;
    std::int64_t row = 0; ///< Within the piece.
    /// Those of nested objects are joined by dots.
    std::string_view key = {};
    Kind kind = Kind::Text;
    std::int64_t integer = 0;
    /// One for a number. A vector's nulls are NaN.
    std::span<const double> numbers = {};
    /// Whether a vector has only integers.
    bool isWhole = false;
    /// A string itself, or anything else as JSON.
    std::function<std::string()> text = {};
};

/// Returns the number of rows, which are the lines that are not blank. An empty list counts as
/// null. Throws Error for a line that is not JSON. From any thread.
std::int64_t visitValues(const csv::TextFile& file, const Piece& piece,
                         const std::function<void(const Value&)>& visit);

} // namespace lloydscope::jsonl
