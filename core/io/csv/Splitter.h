#pragma once

#include "core/io/csv/Numbers.h"

#include <optional>
#include <string>

namespace lloydscope::csv {

/// As a separator, it stands for any run of blanks and tabs.
constexpr char blanks = ' ';

struct Cell {
    std::string_view raw; ///< Without the blanks and the quotes around it.
    bool isQuoted = false;

    /// Also without doubled quotes.
    std::string unquoted() const;
    /// Also without what guards it against being run as a formula.
    std::string text() const;
};

/// One row, whose quoted cells may span lines. It points into the splitter's text.
struct Record {
    std::vector<Cell> cells;
    std::string_view raw; ///< Without its line end.
    std::int64_t line = 0;
    bool hasOpenQuote = false; ///< More text might close it.

    /// An empty one beyond the last.
    Cell at(std::size_t index) const { return index < cells.size() ? cells[index] : Cell(); }
    /// How many cells there are up to the last that is not empty.
    std::size_t extent() const;
    /// The first cell that reads so, or else their count.
    std::size_t firstOf(bool (Reading::*is)() const) const;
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
