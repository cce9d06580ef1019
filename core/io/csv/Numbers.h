#pragma once

#include <limits>
#include <string_view>

namespace lloydscope::csv {

enum class Mark { Point, Comma };

/// What a cell says, whichever decimal mark its file has.
struct Reading {
    enum class Kind {
        Missing, ///< Empty, NA, #N/A and their like.
        Text,
        Integer,  ///< Only digits and a minus sign.
        Unmarked, ///< 1e6, 1 000, 5 %.
        Point,    ///< A number only with a decimal point: 1.5, 1,234,567.
        Comma,
        Ambiguous ///< 1,234 and 1.234.
    };

    Kind kind = Kind::Missing;
    double withPoint = std::numeric_limits<double>::quiet_NaN();
    double withComma = withPoint; ///< Differs only if it is ambiguous.

    bool isNumber() const { return kind >= Kind::Integer; }
    bool isText() const { return kind == Kind::Text; }
    double value(Mark mark) const { return mark == Mark::Point ? withPoint : withComma; }
};

/// Takes thousands marks, a currency sign, a negative amount in brackets, and 5 % for 0.05.
Reading readCell(std::string_view cell);

} // namespace lloydscope::csv
