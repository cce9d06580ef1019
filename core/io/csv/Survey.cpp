#include "core/io/csv/Survey.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <tbb/parallel_for.h>

#include <cmath>

namespace lloydscope::csv {
namespace {

constexpr std::int64_t pieceBytes = 1 << 18;

/// How much of a text is whole records. If `isAll`, no later text closes a quote.
std::int64_t wholeRecords(std::string_view text, char separator, bool isAll) {
    text = text.substr(0, text.find_last_not_of('\r') + 1); // An LF may follow.
    text = text.substr(0, text.find_last_of("\r\n") + 1);
    if (text.find('"') == text.npos)
        return std::ssize(text);
    Splitter splitter(text, separator);
    std::int64_t whole = 0;
    for (Record each; whole < pieceBytes && splitter.next(each) && (isAll || !each.hasOpenQuote);)
        whole = std::int64_t(splitter.offset());
    return whole;
}

/// The last piece is never small, so that it has all of a footer. Advances `line`.
Piece cutPiece(TextFile& file, const Dialect& dialect, std::int64_t begin, std::int64_t& line) {
    const auto tail = std::min(pieceBytes / 4 + 100 * std::ssize(dialect.isText), 16 * pieceBytes);
    for (std::int64_t bytes = pieceBytes;; bytes = std::min(2 * bytes, TextFile::mostLineBytes)) {
        const std::string text = file.bytes(begin, file.reach(begin + bytes));
        const bool isEnd = std::ssize(text) < bytes;
        const bool isMost = bytes == TextFile::mostLineBytes;
        Piece piece{begin, begin + wholeRecords(text, dialect.separator, isEnd || isMost), line};
        if (piece.end > begin || isEnd) {
            line += countLineEnds({text.data(), std::size_t(piece.end - begin)});
            piece.isLast = piece.end == begin || file.reach(piece.end + tail) < piece.end + tail;
            piece.end = piece.isLast ? file.reach(begin + bytes + tail) : piece.end;
            return piece;
        }
        if (isMost)
            file.refuseLongLine(line);
    }
}

Reading readVectorCell(const Survey& survey, const Record& record, std::size_t column) {
    const CellVector vector = readVector(record.cells[column].raw);
    const int length = survey.dialect.vectorLengths.at(column);
    if (vector.isElided || (!vector.values.empty() && std::ssize(vector.values) != length)) {
        survey.file.refuse("the vector in line {} of {} {}. Save each with all its numbers, or "
                           "name other columns (--columns).",
                           formatCount(record.line), survey.dialect.title(column),
                           vector.isElided ? "is cut short"
                                           : formatText("has {} numbers, but others have {}",
                                                        vector.values.size(), length));
    }
    return vector.values.empty() ? readCell(record.cells[column].raw)
                                 : Reading{Reading::Kind::Unmarked};
}

void tallyRow(const Survey& survey, const Record& record, Tally& tally) {
    const Dialect& dialect = survey.dialect;
    const bool isShort = record.cells.size() < dialect.usualExtent;
    if (record.extent() > dialect.width || (isShort && dialect.separator == blanks)) {
        survey.file.refuse(
            "line {} ({}) has {}, but the table has {}. {}.", formatCount(record.line),
            excerpt(record.raw), formatCount(std::int64_t(record.extent()), "cell"),
            formatCount(std::int64_t(dialect.usualExtent), "column"),
            isShort ? "Write NA where a value is missing"
                    : "Put cells that hold the separator in quotes, and keep one table in a file");
    }
    if (isShort)
        tally.shortRows.see(record.line, record.raw);
    if (isCalledTotal(record.at(survey.nameColumn).raw))
        tally.totals.see(record.line, record.raw);
    if (survey.nameColumn < dialect.width)
        tally.nameHashes.push_back(std::hash<std::string_view>()(record.at(survey.nameColumn).raw));
    for (std::size_t index = 0; index < std::min(record.cells.size(), dialect.width); ++index) {
        const std::string_view cell = record.cells[index].raw;
        const Reading reading =
            index == survey.matrix ? readVectorCell(survey, record, index) : readCell(cell);
        ColumnTally& column = tally.columns[index];
        column.kinds[std::size_t(reading.kind)].see(record.line, cell);
        column.hasSeveralWords |= reading.isText() && cell != column.of(reading.kind).text;
        if (reading.isText() && cell.find(' ') == cell.npos && hasDigit(cell))
            ++column.codes;
        if (!reading.isNumber())
            continue;
        ++column.numbers;
        column.moments[0].add(reading.withPoint);
        column.moments[1].add(reading.withComma);
        if (cell.back() == '%')
            column.percentages.see(record.line, cell);
        if (reading.kind == Reading::Kind::Integer) {
            column.leastDigits = std::min(column.leastDigits, cell.size());
            column.largest = std::max(column.largest, std::abs(reading.withPoint));
            if (cell.size() > 1 && cell[0] == '0')
                column.leadingZeros.see(record.line, cell);
        }
    }
}

/// For the last piece, `earlier` must have all the others.
Tally tallyPiece(const Survey& survey, const Piece& piece, const Tally& earlier) {
    const Dialect& dialect = survey.dialect;
    const std::string text = survey.file.text(piece.begin, piece.end);
    if (const std::size_t zero = text.find(std::string(512, '\0')); zero != text.npos) {
        survey.file.refuse(
            "line {} holds a block of NULs, as a crash leaves it. Copy or save the file again.",
            formatCount(piece.firstLine + countLineEnds({text.data(), zero})));
    }
    Splitter splitter(text, dialect.separator, piece.firstLine, dialect.width);
    Tally tally;
    tally.columns.resize(dialect.width);
    tally.footer = piece.isLast ? footerOf(splitter, dialect, earlier.columns) : Sighting();
    for (Record record; splitter.next(record) && record.line != tally.footer.line;) {
        const bool isRow = dialect.isRow(record);
        tally.rows += isRow ? 1 : 0;
        // pandas writes "" for a gap in a single column, so that its row counts.
        if ((record.extent() > 0 || record.raw == "\"\"") && isRow) {
            tallyRow(survey, record, tally);
            tally.filledRows = tally.rows;
        } else if (record.extent() > 0 && record.line >= dialect.firstLine) {
            tally.comments.see(record.line, record.raw);
        }
    }
    return tally;
}

void mergeTallies(Tally& whole, const Tally& later) {
    whole.filledRows = later.filledRows > 0 ? whole.rows + later.filledRows : whole.filledRows;
    whole.rows += later.rows;
    for (std::size_t index = 0; index < whole.columns.size(); ++index) {
        ColumnTally& column = whole.columns[index];
        const ColumnTally& more = later.columns[index];
        for (std::size_t kind = 0; kind < column.kinds.size(); ++kind)
            column.kinds[kind].merge(more.kinds[kind]);
        column.numbers += more.numbers;
        column.codes += more.codes;
        column.moments[0].merge(more.moments[0]);
        column.moments[1].merge(more.moments[1]);
        const std::string& word = more.of(Reading::Kind::Text).text;
        column.hasSeveralWords |=
            more.hasSeveralWords || (!word.empty() && word != column.of(Reading::Kind::Text).text);
        column.percentages.merge(more.percentages);
        column.leadingZeros.merge(more.leadingZeros);
        column.leastDigits = std::min(column.leastDigits, more.leastDigits);
        column.largest = std::max(column.largest, more.largest);
    }
    for (const auto each : {&Tally::shortRows, &Tally::comments, &Tally::totals, &Tally::footer})
        (whole.*each).merge(later.*each);
    std::vector<std::size_t>& hashes = whole.nameHashes;
    if (const std::size_t names = hashes.size() + later.nameHashes.size();
        names > hashes.capacity() && names > 1 << 20)
        requireMemory(16 * double(names), "Comparing the names of the rows");
    hashes.insert(hashes.end(), later.nameHashes.begin(), later.nameHashes.end());
}

} // namespace

void Sighting::see(std::int64_t where, std::string_view what, std::int64_t times) {
    if (count == 0 && times > 0)
        *this = {0, where, std::string(what.substr(0, 50))};
    count += times;
}

std::string Sighting::place(bool counts) const {
    return "line " + formatCount(line) + " (" + excerpt(text) + ")" +
           (counts && count > 1 ? " and " + formatCount(count - 1) + " more" : "");
}

Survey::Survey(const std::string& name, const std::string& dataset, const ReadOptions& reading,
               const Monitor& monitor, std::int64_t mostBytes)
    : file(name, reading.encoding), dialect(findDialect(file, reading.header)) {
    for (const auto& [column, length] : dialect.vectorLengths)
        matrix = dataset == '/' + dialect.fieldName(column) ? column : matrix;
    if (!dialect.isHeaderShort)
        nameColumn = dialect.shortNames.value_or(std::ranges::find(dialect.isText, true) -
                                                 dialect.isText.begin());
    if (dialect.width > 100'000)
        requireMemory(1500 * double(dialect.width), "Reading so many columns");
    const std::size_t batch = std::clamp<std::size_t>(100'000 / dialect.width, 1, 32);
    Tally whole;
    whole.columns.resize(dialect.width);
    std::int64_t line = 1;
    std::int64_t at = file.start();
    const auto goesOn = [&] { return pieces.empty() || (at < mostBytes && !pieces.back().isLast); };
    for (std::size_t done = 0; goesOn();) {
        for (; goesOn() && pieces.size() < done + batch; at = pieces.back().end)
            pieces.push_back(cutPiece(file, dialect, at, line));
        std::vector<Tally> tallies(pieces.size() - done);
        inParallel(tallies.size() - (pieces.back().isLast ? 1 : 0), monitor,
                   [&](std::size_t index) {
                       tallies[index] = tallyPiece(*this, pieces[done + index], whole);
                   });
        for (Tally& tally : tallies) {
            Piece& piece = pieces[done++];
            if (piece.isLast)
                tally = tallyPiece(*this, piece, whole);
            piece.firstRow = whole.rows;
            piece.rows = tally.rows;
            mergeTallies(whole, tally);
        }
    }
    rows = whole.filledRows; // Spreadsheets add empty rows at the end.
    chooseColumns(*this, whole, reading.featureAxis == "0" || reading.featureAxis == "-2");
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
