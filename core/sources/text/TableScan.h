#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/SourceInfo.h"
#include "core/sources/text/Cells.h"
#include "core/sources/text/Lines.h"

#include <array>
#include <map>

// A table in text is read in three steps: its first lines give the Dialect, one pass over all lines
// gives a Tally, and the tally decides what each Column is.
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
    bool isPlain = false;                  ///< It has no comments and no summaries, only rows.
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

Dialect findDialect(TextFile& file, const ReadOptions& reading);

/// How often something occurs, and its first occurrence.
struct Occurrences {
    std::int64_t count = 0;
    std::int64_t line = 0;
    std::string text;

    void see(std::int64_t where, std::string_view what, std::int64_t times = 1);
    void merge(const Occurrences& later) { see(later.line, later.text, later.count); }
    /// "line 7 ('oops')", followed by "and 3 more" if `counts`.
    std::string place(bool counts = false) const;
};

struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;
    double least = std::numeric_limits<double>::infinity();
    double most = -least;

    void add(double value) { merge({1, value, value * value, value, value}); }
    void merge(const Moments& more) {
        *this = {count + more.count, sum + more.sum, squares + more.squares,
                 std::min(least, more.least), std::max(most, more.most)};
    }
};

struct ColumnTally {
    std::array<Occurrences, std::size_t(CellValue::Kind::Vector)> kinds;
    std::int64_t numbers = 0;
    std::array<Moments, 2> moments; ///< By Mark.
    std::int64_t codes = 0;         ///< Words with a digit and no blank.
    bool hasSeveralWords = false;
    Occurrences percentages;
    Occurrences leadingZeros; ///< This and the two below are of the column's integers.
    std::size_t leastDigits = SIZE_MAX;
    double largest = 0;

    const Occurrences& of(CellValue::Kind kind) const { return kinds[std::size_t(kind)]; }
};

/// Counts and first occurrences over some rows.
struct Tally {
    std::int64_t rows = 0;
    std::int64_t filledRows = 0; ///< Up to the last that is not empty.
    std::vector<ColumnTally> columns;
    Occurrences shortRows;
    Occurrences comments;
    Occurrences totals;                  ///< Rows that call themselves so, amid the others.
    Occurrences footer;                  ///< What is left out below the table.
    std::vector<std::size_t> nameHashes; ///< Of the cells that may name the rows.
};

struct Column {
    enum class Role { Feature, Annotation, RowNames };

    std::size_t cell = 0; ///< Its place in a record.
    std::string name;
    Role role = Role::Feature;
    bool isText = false;
    bool isInteger = false;
    Mark mark = Mark::Point;
};

/// One pass over a file: an index of its rows, and what its columns are.
struct TableScan {
    /// `dataset` is "/", or the path of a column of vectors. Stops soon after `mostBytes`. Throws
    /// Cancelled, or Error for what is no table or can be read in two ways.
    TableScan(const std::string& name, const std::string& dataset, const ReadOptions& reading,
              const Monitor& monitor, std::int64_t mostBytes = INT64_MAX);

    TextFile file;
    Dialect dialect;
    std::optional<std::size_t> matrix; ///< The column of vectors that is read.
    std::size_t nameColumn = 0;        ///< It names the rows if its cells are distinct.
    std::vector<Piece> pieces;
    std::int64_t rows = 0;
    std::vector<Column> columns; ///< Without those that have neither a name nor a value.
    int features = 0;            ///< The columns of the matrix.
    std::optional<Axis> axis;    ///< If the features' names are places on one.
};

/// Fills in the scan's columns, and reorders the tally's hashes.
void chooseColumns(TableScan& scan, Tally& tally, const ReadOptions& reading);

} // namespace lloydscope::csv
