#include "core/io/csv/Survey.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace lloydscope::csv {
namespace {

constexpr std::int64_t pieceBytes = 1 << 18;

// What rows that summarise others are called. The last kind is also a name or a code.
constexpr std::string_view totalLabels =
    " total totals grandtotal subtotal sum summe gesamt totale totaal somme ";
constexpr std::string_view statisticLabels = " mean average median stdev stddev standarddeviation "
                                             "variance minimum maximum mittelwert moyenne ";
constexpr std::string_view shortLabels = " sd std se sem cv min max avg n count var range ";

/// A row's first text, in lower case and without marks, between blanks: " stddev ".
std::string summaryLabel(const Record& record) {
    const auto found =
        std::ranges::find_if(record.cells, [](Cell cell) { return readCell(cell.raw).isText(); });
    std::string label = " ";
    for (const char letter : found == record.cells.end() ? "" : found->raw.substr(0, 30)) {
        if (letter == '(')
            break;
        if (std::string_view(" .:_-").find(letter) == std::string_view::npos)
            label += char(letter | 0x20);
    }
    return label + ' ';
}

bool isAmong(const std::string& label, std::string_view labels) {
    return labels.find(label) != labels.npos;
}

class Surveyor {
public:
    Surveyor(TextFile& file, const Dialect& dialect)
        : m_file(file),
          m_dialect(dialect),
          m_nameColumn(dialect.isHeaderShort
                           ? 0
                           : std::ranges::find(dialect.isText, true) - dialect.isText.begin()) {}

    std::size_t nameColumn() const { return m_nameColumn; }

    /// The last piece is never small, so that it has all of a footer. Advances `line`.
    Piece cut(std::int64_t begin, std::int64_t& line) const {
        const auto tail =
            pieceBytes / 4 + 100 * std::int64_t(std::min<std::size_t>(m_dialect.width, 50'000));
        for (std::int64_t bytes = pieceBytes;;
             bytes = std::min(2 * bytes, TextFile::mostLineBytes)) {
            const std::string text = m_file.bytes(begin, m_file.reach(begin + bytes));
            const bool isAll = std::ssize(text) < bytes;
            const std::size_t whole = wholeRecords(text, isAll || bytes == TextFile::mostLineBytes);
            Piece piece{begin, begin + std::int64_t(whole), line};
            if (whole > 0 || isAll) {
                line += countLineEnds({text.data(), whole});
                piece.isLast = whole == 0 || m_file.reach(piece.end + tail) < piece.end + tail;
                piece.end = piece.isLast ? m_file.reach(begin + bytes + tail) : piece.end;
                return piece;
            }
            if (bytes == TextFile::mostLineBytes) {
                m_file.refuse("line " + formatCount(line) + " is longer than " +
                              formatBytes(TextFile::mostLineBytes) +
                              ". Save so wide a matrix as HDF5 or .npy.");
            }
        }
    }

    /// `sumLine` is known to hold a total.
    Tally tally(const Piece& piece, std::int64_t sumLine = 0) const {
        const std::string text = m_file.text(piece.begin, piece.end);
        if (const std::size_t zero = text.find(std::string(512, '\0')); zero != text.npos) {
            m_file.refuse(
                "line " + formatCount(piece.firstLine + countLineEnds({text.data(), zero})) +
                " holds a block of NULs, as a crash leaves it. Copy or save the file again.");
        }
        Tally result;
        result.columns.resize(m_dialect.width);
        if (piece.isLast)
            result.footer = footerOf(text, piece, sumLine);
        std::string_view lastRow;
        Splitter splitter(text, m_dialect.separator, piece.firstLine, m_dialect.width);
        for (Record record; splitter.next(record) && record.line != result.footer.line;) {
            const bool isRow = m_dialect.isRow(record);
            result.rows += isRow ? 1 : 0;
            if (record.extent() > 0 && isRow) {
                add(result, record);
                lastRow = record.raw;
                result.lastLine = record.line;
                result.filledRows = result.rows;
            } else if (record.extent() > 0 && record.line >= m_dialect.firstLine) {
                result.comments.see(record.line, record.raw);
            }
        }
        result.lastRow = lastRow;
        return result;
    }

    /// Whether the last row holds the sums of those above it, whatever it is called.
    bool endsInSums(const Tally& earlier, const Tally& last) const {
        Record row;
        Splitter(last.lastRow, m_dialect.separator).next(row);
        int sums = 0;
        int others = 0;
        for (std::size_t index = 0; index < m_dialect.width; ++index) {
            const Reading cell = readCell(row.at(index).raw);
            const auto isSum = [&](Mark mark) {
                const double all =
                    earlier.columns[index].sums[int(mark)] + last.columns[index].sums[int(mark)];
                return std::abs(all - 2 * cell.value(mark)) <= 1e-4 * std::abs(cell.value(mark));
            };
            if (cell.isNumber() && !isSum(Mark::Point) && !isSum(Mark::Comma))
                ++others;
            else if (cell.isNumber() && cell.withPoint != 0 && std::isfinite(cell.withPoint))
                ++sums;
        }
        // By chance, one column of a few rows may end so.
        return sums > others && earlier.rows + last.filledRows > (sums > 1 ? 4 : 20);
    }

private:
    /// How much of a text is whole records. If `isAll`, no later text closes a quote.
    std::size_t wholeRecords(std::string_view text, bool isAll) const {
        text = text.substr(0, text.find_last_not_of('\r') + 1); // An LF may follow.
        text = text.substr(0, text.find_last_of("\r\n") + 1);
        if (text.find('"') == text.npos)
            return text.size();
        Splitter splitter(text, m_dialect.separator);
        std::size_t whole = 0;
        for (Record record;
             whole < pieceBytes && splitter.next(record) && (isAll || !record.hasOpenQuote);)
            whole = splitter.offset();
        return whole;
    }

    /// A remark has no number, and is no row whose numbers are merely missing.
    bool isRemark(const Record& record, bool followsGap) const {
        const auto isNumber = [](Cell cell) { return readCellOrVector(cell.raw).isNumber(); };
        const auto isText = [](Cell cell) { return readCellOrVector(cell.raw).isText(); };
        const auto first =
            std::size_t(std::ranges::find_if(record.cells, isText) - record.cells.begin());
        if (first == record.cells.size())
            return false;
        const bool isOutOfPlace = first >= m_dialect.width || !m_dialect.isText[first];
        if (std::ranges::any_of(record.cells, isNumber))
            return followsGap && isOutOfPlace && record.cells.size() != m_dialect.width;
        return followsGap || isOutOfPlace || record.cells.size() < m_dialect.usualExtent;
    }

    /// The summaries and remarks that no row follows.
    Sighting footerOf(std::string_view text, const Piece& piece, std::int64_t sumLine) const {
        Sighting footer;
        Sighting sure; // Without a lone Max or SD at its start.
        std::set<std::string> labels;
        int shortOnes = 0;
        bool followsGap = false;
        bool hasRows = piece.firstLine > m_dialect.firstLine;
        Splitter splitter(text, m_dialect.separator, piece.firstLine, m_dialect.width);
        for (Record record; splitter.next(record);) {
            followsGap |= hasRows && record.extent() == 0;
            if (record.extent() == 0 || !m_dialect.isRow(record))
                continue;
            const std::string label = summaryLabel(record);
            const bool isNew = labels.insert(label).second; // Else it is a column's category.
            const bool isShort = isNew && isAmong(label, shortLabels);
            const bool isSure =
                isAmong(label, totalLabels) || record.line == sumLine ||
                (isNew && isAmong(label, statisticLabels)) || isRemark(record, followsGap) ||
                (footer.count > 2 && record.at(0).raw.ends_with('%')); // A quantile.
            if (hasRows && (isSure || isShort)) {
                footer.see(record.line, record.raw);
                shortOnes += isShort ? 1 : 0;
                if (isSure || sure.count > 0)
                    sure.see(record.line, record.raw);
            } else {
                footer = sure = {};
                shortOnes = 0;
                followsGap = false;
                // A table that has only statistics consists of them.
                hasRows |= !isSure && !isShort && !record.at(0).raw.ends_with('%');
            }
        }
        return shortOnes > 1 ? footer : sure;
    }

    Reading readVectorCell(const Record& record, std::size_t index) const {
        const std::string_view cell = record.cells[index].raw;
        const CellVector vector = readVector(cell);
        const int length = m_dialect.vectorLengths.at(index);
        if (vector.isElided || (!vector.values.empty() && std::ssize(vector.values) != length)) {
            m_file.refuse("the vector in line " + formatCount(record.line) + " of column " +
                          m_dialect.columnTitle(index) +
                          (vector.isElided
                               ? " is cut short. Save all its numbers, as tolist() gives them"
                               : " has " + formatCount(std::ssize(vector.values), "number") +
                                     ", but others have " + formatCount(length) +
                                     ". Give them one length") +
                          ", or name other columns (--columns).");
        }
        return vector.values.empty() ? readCell(cell) : Reading{Reading::Kind::Unmarked};
    }

    void add(Tally& result, const Record& record) const {
        const bool isShort = record.cells.size() < m_dialect.usualExtent;
        if (record.extent() > m_dialect.width || (isShort && m_dialect.separator == blanks)) {
            m_file.refuse("line " + formatCount(record.line) + " (" + excerpt(record.raw) +
                          ") has " + formatCount(std::int64_t(record.extent()), "cell") +
                          ", but the table has " +
                          formatCount(std::int64_t(m_dialect.usualExtent), "column") +
                          (isShort ? ". Write NA where a value is missing."
                                   : ". Put cells that hold the separator in quotes, and keep one "
                                     "table in a file."));
        }
        if (isShort)
            result.shortRows.see(record.line, record.raw);
        if (const std::string_view name = record.at(m_nameColumn).raw;
            name == "Total" || name == "Subtotal" || name == "TOTAL" || name == "Sum")
            result.totals.see(record.line, record.raw);
        if (m_nameColumn < m_dialect.width)
            result.nameHashes.push_back(std::hash<std::string_view>()(record.at(m_nameColumn).raw));
        for (std::size_t index = 0; index < std::min(record.cells.size(), m_dialect.width);
             ++index) {
            const std::string_view cell = record.cells[index].raw;
            const Reading reading =
                index == m_dialect.matrix ? readVectorCell(record, index) : readCell(cell);
            ColumnTally& column = result.columns[index];
            column.kinds[std::size_t(reading.kind)].see(record.line, cell);
            if (reading.isNumber()) {
                column.sums[0] += reading.withPoint;
                column.sums[1] += reading.withComma;
                if (cell.back() == '%')
                    column.percentages.see(record.line, cell);
            }
            if (reading.kind == Reading::Kind::Integer) {
                column.leastDigits = std::min(column.leastDigits, cell.size());
                column.largest = std::max(column.largest, std::abs(reading.withPoint));
                if (cell.size() > 1 && cell[0] == '0')
                    column.leadingZeros.see(record.line, cell);
            } else if (reading.isText()) {
                column.hasSeveralWords |= cell != column.of(reading.kind).text;
            }
        }
    }

    TextFile& m_file;
    const Dialect& m_dialect;
    std::size_t m_nameColumn;
};

void merge(Tally& whole, const Tally& later) {
    if (later.filledRows > 0)
        whole.filledRows = whole.rows + later.filledRows;
    whole.rows += later.rows;
    for (std::size_t index = 0; index < whole.columns.size(); ++index) {
        ColumnTally& column = whole.columns[index];
        const ColumnTally& more = later.columns[index];
        for (std::size_t kind = 0; kind < column.kinds.size(); ++kind)
            column.kinds[kind].merge(more.kinds[kind]);
        const Sighting& words = more.of(Reading::Kind::Text);
        column.hasSeveralWords |=
            more.hasSeveralWords ||
            (words.count > 0 && words.text != column.of(Reading::Kind::Text).text);
        column.leastDigits = std::min(column.leastDigits, more.leastDigits);
        column.largest = std::max(column.largest, more.largest);
        column.percentages.merge(more.percentages);
        column.leadingZeros.merge(more.leadingZeros);
        column.sums = {column.sums[0] + more.sums[0], column.sums[1] + more.sums[1]};
    }
    whole.shortRows.merge(later.shortRows);
    whole.comments.merge(later.comments);
    whole.totals.merge(later.totals);
    whole.footer.merge(later.footer);
    if (const std::size_t names = whole.nameHashes.size() + later.nameHashes.size();
        names > whole.nameHashes.capacity() && names > 1 << 20)
        requireMemory(16 * double(names), "Comparing the names of the rows");
    whole.nameHashes.insert(whole.nameHashes.end(), later.nameHashes.begin(),
                            later.nameHashes.end());
}

} // namespace

void Sighting::see(std::int64_t where, std::string_view what) {
    if (count++ == 0) {
        line = where;
        text = what.substr(0, 50);
    }
}

void Sighting::merge(const Sighting& later) {
    if (count == 0 && later.count > 0)
        *this = later;
    else
        count += later.count;
}

std::string Sighting::place() const {
    return "line " + formatCount(line) + " (" + excerpt(text) + ")";
}

std::string Sighting::places() const {
    return place() + (count > 1 ? " and " + formatCount(count - 1) + " more" : "");
}

Sighting ColumnTally::words() const {
    Sighting both = of(Reading::Kind::Text);
    both.merge(of(Reading::Kind::Odd));
    return both;
}

std::int64_t ColumnTally::numbers() const {
    std::int64_t count = 0;
    for (auto kind = std::size_t(Reading::Kind::Integer); kind < kinds.size(); ++kind)
        count += kinds[kind].count;
    return count;
}

Survey takeSurvey(TextFile& file, const Dialect& dialect, std::int64_t mostBytes,
                  const Monitor& monitor) {
    const Surveyor surveyor(file, dialect);
    const std::size_t batch = std::clamp<std::size_t>(100'000 / dialect.width, 1, 32);
    if (dialect.width > 100'000)
        requireMemory(1500 * double(dialect.width), "Reading so many columns");
    Survey survey;
    survey.columns.resize(dialect.width);
    survey.nameColumn = surveyor.nameColumn();
    std::int64_t line = 1;
    const auto goesOn = [&](std::int64_t at) {
        return survey.pieces.empty() || (at < mostBytes && !survey.pieces.back().isLast);
    };
    for (std::int64_t at = file.start(); goesOn(at);) {
        const std::size_t done = survey.pieces.size();
        for (; goesOn(at) && survey.pieces.size() < done + batch; at = survey.pieces.back().end)
            survey.pieces.push_back(surveyor.cut(at, line));
        std::vector<Tally> tallies(survey.pieces.size() - done);
        inParallel(tallies.size(), monitor, [&](std::size_t index) {
            tallies[index] = surveyor.tally(survey.pieces[done + index]);
        });
        for (std::size_t index = 0; index < tallies.size(); ++index) {
            Piece& piece = survey.pieces[done + index];
            if (piece.isLast && surveyor.endsInSums(survey, tallies[index]))
                tallies[index] = surveyor.tally(piece, tallies[index].lastLine);
            piece.firstRow = survey.rows;
            piece.rows = tallies[index].rows;
            merge(survey, tallies[index]);
        }
    }
    survey.rows = survey.filledRows; // Spreadsheets add empty rows at the end.
    return survey;
}

void inParallel(std::size_t count, const Monitor& monitor,
                const std::function<void(std::size_t)>& work) {
    std::vector<std::exception_ptr> failures(count);
    tbb::parallel_for(std::size_t(0), count, [&](std::size_t index) {
        monitor.throwIfCancelled();
        try {
            work(index);
        } catch (...) {
            failures[index] = std::current_exception();
        }
    });
    for (const std::exception_ptr& failure : failures) {
        if (failure)
            std::rethrow_exception(failure);
    }
}

} // namespace lloydscope::csv
