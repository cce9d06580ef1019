#pragma once

#include <algorithm>
#include <limits>
#include <string_view>
#include <vector>

namespace lloydscope::csv {

enum class Mark { Point, Comma };

/// What a cell says, whichever decimal mark its file has.
struct Reading {
    enum class Kind {
        Missing, ///< Empty, NA, #N/A and their like.
        Odd,     ///< Written in place of a measurement: <5, *, n.d.
        Text,
        Integer,  ///< Only digits and a minus sign.
        Unmarked, ///< 1e6, 1 000, 5 %.
        Point,    ///< A number only with a decimal point: 1.5, 1,234,567.
        Comma,
        Ambiguous, ///< 1,234 and 1.234.
        Vector     ///< Its length stands for its value.
    };

    Kind kind = Kind::Missing;
    double withPoint = std::numeric_limits<double>::quiet_NaN();
    double withComma = withPoint; ///< Differs only if it is ambiguous.

    bool isNumber() const { return kind >= Kind::Integer; }
    bool isText() const { return kind == Kind::Text; }
    bool isVector() const { return kind == Kind::Vector; }
    double value(Mark mark) const { return mark == Mark::Point ? withPoint : withComma; }
};

/// Takes thousands marks, a currency sign, a negative amount in brackets, and 5 % for 0.05.
Reading readCell(std::string_view cell);
/// The same, but a vector is no text.
Reading readCellOrVector(std::string_view cell);

struct CellVector {
    std::vector<double> values; ///< Empty if the cell holds no vector.
    bool isElided = false;      ///< It has "..." in place of some numbers, or is cut off.
};

/// Numbers in brackets, as JSON, NumPy, PyTorch, R and SQL write them, or at least 8 without.
CellVector readVector(std::string_view cell);

bool hasDigit(std::string_view cell);

using Words = std::initializer_list<std::string_view>;
/// Whether a cell, in any case, is one of these words in lower case.
bool isAnyOf(std::string_view cell, Words words);

/// Whether values rise all the way, or fall all the way.
bool isMonotonic(const std::vector<double>& values);
/// Whether values count up from 0 or 1, or are years. There must be at least one.
bool isCounting(const std::vector<double>& values);

} // namespace lloydscope::csv
