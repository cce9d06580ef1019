#pragma once

#include "core/data/Monitor.h"
#include "core/io/csv/Dialect.h"
#include "core/io/csv/Numbers.h"

#include <array>

namespace lloydscope::csv {

/// How often something occurs, and its first occurrence.
struct Sighting {
    std::int64_t count = 0;
    std::int64_t line = 0;
    std::string text;

    void see(std::int64_t where, std::string_view what);
    /// `later` is from further down.
    void merge(const Sighting& later);
    /// "line 7 ('oops')".
    std::string place() const;
    /// The same, "and 3 more" if there are.
    std::string places() const;
};

struct ColumnTally {
    std::array<Sighting, std::size_t(Reading::Kind::Vector)> kinds;
    Sighting percentages;
    std::array<double, 2> sums{}; ///< By Mark.
    bool hasSeveralWords = false;
    // Of its integers:
    Sighting leadingZeros;
    std::size_t leastDigits = SIZE_MAX;
    double largest = 0;

    const Sighting& of(Reading::Kind kind) const { return kinds[std::size_t(kind)]; }
    std::int64_t numbers() const;
    Sighting words() const; ///< Text and odd cells.
};

/// What some rows hold.
struct Tally {
    std::int64_t rows = 0;
    std::int64_t filledRows = 0; ///< Up to the last that is not empty.
    std::vector<ColumnTally> columns;
    Sighting shortRows;
    Sighting comments;
    Sighting totals; ///< Rows that call themselves so, amid the others.
    Sighting footer; ///< What is left out below the table.
    /// The hashes of the cells that may name the rows.
    std::vector<std::size_t> nameHashes;
    std::string lastRow;
    std::int64_t lastLine = 0;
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

/// One pass over a file: an index of its rows, and what its columns hold.
struct Survey : Tally {
    std::vector<Piece> pieces;
    /// The column that names the rows if its cells are distinct; the width if there is none.
    std::size_t nameColumn = 0;
};

/// Stops soon after `mostBytes`. Throws Cancelled, or Error for a line that is no row of the table.
Survey takeSurvey(TextFile& file, const Dialect& dialect, std::int64_t mostBytes,
                  const Monitor& monitor);

/// Calls `work` with 0 to `count` - 1 on all cores. If calls throw, the lowest is heard, so that a
/// message names the first bad line.
void inParallel(std::size_t count, const Monitor& monitor,
                const std::function<void(std::size_t)>& work);

} // namespace lloydscope::csv
