#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lloydscope::csv {

/// As a separator, it stands for any run of blanks and tabs.
constexpr char blanks = ' ';

struct Cell {
    std::string_view raw; ///< Without the blanks and the quotes around it.
    bool isQuoted = false;

    /// Also without doubled quotes, and without what guards it against being run as a formula.
    std::string text() const;
};

/// One row, whose quoted cells may span lines. It points into the splitter's text.
struct Record {
    std::vector<Cell> cells;
    std::string_view raw; ///< Without its line end.
    std::int64_t line = 0;
    bool hasOpenQuote = false;

    /// An empty one beyond the last.
    Cell at(std::size_t index) const { return index < cells.size() ? cells[index] : Cell(); }
    /// How many cells there are up to the last that is not empty.
    std::size_t extent() const;
};

/// Cuts text into records at CR, LF or both.
class Splitter {
public:
    Splitter(std::string_view text, char separator, std::int64_t firstLine = 1)
        : m_text(text), m_separator(separator), m_line(firstLine) {}

    /// False at the end of the text.
    bool next(Record& record);
    /// Where the next record begins.
    std::size_t offset() const { return m_at; }

private:
    void skipBlanks();
    void skipToEndOfCell();
    Cell quotedCell(Record& record);

    std::string_view m_text;
    char m_separator;
    std::int64_t m_line;
    std::size_t m_at = 0;
};

/// How much of a text that goes on is whole records.
std::size_t wholeRecords(std::string_view text, char separator);

std::int64_t countLineEnds(std::string_view text);

/// The start of a cell or a line in quotes, for a message.
std::string excerpt(std::string_view text);

} // namespace lloydscope::csv
