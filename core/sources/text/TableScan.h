#pragma once

#include "core/data/Monitor.h"
#include "core/data/SourceInfo.h"
#include "core/io/csv/Dialect.h"

#include <array>

namespace lloydscope::csv {

/// How often something occurs, and its first occurrence.
struct Sighting {
    std::int64_t count = 0;
    std::int64_t line = 0;
    std::string text;

    void see(std::int64_t where, std::string_view what, std::int64_t times = 1);
    void merge(const Sighting& later) { see(later.line, later.text, later.count); }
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
    std::array<Sighting, std::size_t(Reading::Kind::Vector)> kinds;
    std::int64_t numbers = 0;
    std::array<Moments, 2> moments; ///< By Mark.
    std::int64_t codes = 0;         ///< Words with a digit and no blank.
    bool hasSeveralWords = false;
    Sighting percentages;
    Sighting leadingZeros; ///< This and what follows are of its integers.
    std::size_t leastDigits = SIZE_MAX;
    double largest = 0;

    const Sighting& of(Reading::Kind kind) const { return kinds[std::size_t(kind)]; }
};

/// What some rows hold.
struct Tally {
    std::int64_t rows = 0;
    std::int64_t filledRows = 0; ///< Up to the last that is not empty.
    std::vector<ColumnTally> columns;
    Sighting shortRows;
    Sighting comments;
    Sighting totals;                     ///< Rows that call themselves so, amid the others.
    Sighting footer;                     ///< What is left out below the table.
    std::vector<std::size_t> nameHashes; ///< Of the cells that may name the rows.
};

/// Whole records, some 256 kB of them.
struct Piece {
    std::int64_t begin = 0; ///< Bytes.
    std::int64_t end = 0;
    std::int64_t firstLine = 0;
    std::int64_t firstRow = 0;
    std::int64_t rows = 0;
    bool isLast = false;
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
struct Survey {
    /// `dataset` is "/", or the path of a column of vectors. Stops soon after `mostBytes`. Throws
    /// Cancelled, or Error for what is no table or can be read in two ways.
    Survey(const std::string& name, const std::string& dataset, const ReadOptions& reading,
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

/// The summaries and remarks that no row follows. `columns` are of the rows before this text.
Sighting footerOf(Splitter splitter, const Dialect& dialect,
                  const std::vector<ColumnTally>& columns);
bool isCalledTotal(std::string_view label);

/// Fills in the survey's columns, and reorders the tally's hashes.
void chooseColumns(Survey& survey, Tally& tally, bool isTurned);

/// Calls `work` with 0 to `count` - 1 on all cores. If calls throw, the lowest is heard, so that a
/// message names the first bad line.
void inParallel(std::size_t count, const Monitor& monitor,
                const std::function<void(std::size_t)>& work);

} // namespace lloydscope::csv
