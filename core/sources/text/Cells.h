#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lloydscope::csv {

enum class Mark { Point, Comma };

/// What a cell says, whichever decimal mark its file has.
struct CellValue {
    enum class Kind {
        Missing, ///< Empty, NA, #N/A and their like.
        Odd,     ///< Written in place of a measurement: <5, *, n.d.
        Text,
        Integer,  ///< Only digits and a minus sign.
        Unmarked, ///< 1e6, 1 000, 5 %.
        Point,    ///< A number only with a decimal point: 1.5, 1,234,567.
        Comma,
        Ambiguous, ///< 1,234 and 1.234.
        Vector     ///< The value is the length of the vector.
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
CellValue readCell(std::string_view cell);
/// The same, but gives Vector and not Text for a cell that holds a vector.
CellValue readCellOrVector(std::string_view cell);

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

/// As a separator, it stands for any run of blanks and tabs.
constexpr char blanks = ' ';

struct Cell {
    std::string_view raw; ///< Without the blanks and the quotes around it.
    bool isQuoted = false;

    /// `raw` with each doubled quote made one.
    std::string unquoted() const;
    /// unquoted() without the apostrophe that keeps a spreadsheet from running it as a formula.
    std::string text() const;
};

/// One row, whose quoted cells may span lines. It points into the splitter's text.
struct Record {
    std::vector<Cell> cells;
    std::string_view raw; ///< Without its line end.
    std::int64_t line = 0;
    bool hasOpenQuote = false; ///< A quote is not closed, but more text might close it.

    /// Beyond the last cell, an empty one.
    Cell at(std::size_t index) const { return index < cells.size() ? cells[index] : Cell(); }
    /// How many cells there are up to the last that is not empty.
    std::size_t extent() const;
    /// The place of the first cell for which `is` holds, or else the number of cells.
    std::size_t firstOf(bool (CellValue::*is)() const) const;
};

/// Cuts text into records at CR, LF or both. A quote that encloses no cell is a letter like any.
class Splitter {
public:
    /// `width` is the number of cells that a row has, if that is known.
    Splitter(std::string_view text, char separator, std::int64_t firstLine = 1,
             std::size_t width = 0)
        : m_text(text), m_separator(separator), m_line(firstLine), m_width(width) {}

    /// False at the end of the text.
    bool next(Record& record);
    /// Where the next record begins.
    std::size_t offset() const { return m_at; }

private:
    void skipToEndOfCell();
    bool areRowsAlike(std::size_t one, std::size_t other) const;
    std::optional<Cell> quotedCell(Record& record);
    void split(Record& record, bool heedsQuotes);

    std::string_view m_text;
    char m_separator;
    std::int64_t m_line;
    std::size_t m_width;
    std::size_t m_lastWidth = 0; ///< Of the record before.
    std::size_t m_at = 0;
};

std::int64_t countLineEnds(std::string_view text);

/// The start of a cell or a line in quotes, for a message.
std::string excerpt(std::string_view text);

} // namespace lloydscope::csv
