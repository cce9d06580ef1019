#pragma once

#include "core/io/csv/Splitter.h"
#include "core/io/csv/TextFile.h"

#include <map>

namespace lloydscope::csv {

/// How a file is laid out, as its first lines show.
struct Dialect {
    char separator = ',';
    std::int64_t firstLine = 1;     ///< Of the rows.
    std::size_t width = 0;          ///< No row may have more cells than this.
    std::size_t usualExtent = 0;    ///< A row with fewer cells is short.
    std::vector<std::string> names; ///< One per column, or none.
    std::string firstName;          ///< As it was typed, with any #.
    std::string header;             ///< The line itself, which joined files repeat.
    std::int64_t headerLine = 0;
    bool isHeaderShort = false;            ///< R writes no cell above the row names.
    bool hasIndex = false;                 ///< The first column names the rows, whatever it holds.
    bool hasCounter = false;               ///< The first column counts the rows.
    std::optional<std::size_t> shortNames; ///< The first column of short texts that all differ.
    std::vector<bool> isText;              ///< Per column, in the first lines.
    std::map<std::size_t, int> vectorLengths; ///< Of the columns with a vector in each cell.
    std::vector<std::string> notes;

    /// A line that starts with #, unless it is a row whose first cell does.
    bool isComment(const Record& record) const;
    bool isRow(const Record& record) const;
    /// "column 'price'" or "column number 3".
    std::string title(std::size_t column) const;
    /// What a column of vectors is called as a dataset.
    std::string fieldName(std::size_t column) const;
};

Dialect findDialect(TextFile& file, const std::string& header);
/// The same from a file's first records, once the separator is known.
Dialect findHeader(const std::vector<Record>& sample, char separator, const std::string& header,
                   const TextFile& file);

} // namespace lloydscope::csv
