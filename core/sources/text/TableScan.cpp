#include "core/sources/text/TableScan.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"

#include <cmath>
#include <numeric>

namespace lloydscope::csv {
namespace {

enum Statistic : std::size_t { Sum, Mean, Median, Deviation, Least, Most, Count, Other, Unknown };

const std::array<Words, Unknown> statisticLabels{
    Words{"total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt", "totale", "totaal",
          "somme"},
    Words{"mean", "average", "avg", "mittelwert", "moyenne"},
    Words{"median"},
    Words{"sd", "std", "stdev", "stddev", "stddeviation", "standarddeviation"},
    Words{"min", "minimum"},
    Words{"max", "maximum"},
    Words{"n", "count"},
    Words{"se", "sem", "cv", "var", "stderror", "variance"}};

using ColumnMoments = std::vector<std::array<Moments, 2>>;

struct LateRow {
    Record record;
    std::string label = {};   ///< Its first text, without punctuation.
    bool isCategory = false;  ///< Another row has that label too.
    bool isMisplaced = false; ///< The label stands where numbers belong.
    bool followsGap = false;
    bool hasNumber = false;
    bool isRemark = false; ///< It cannot be a row, not even one whose numbers are missing.
};

/// How likely an ordinary cell would be as near to a statistic as this one is, if it is that to
/// its printed digits. Where a label says so, it may be less exact.
std::optional<double> chanceOf(double value, Statistic statistic, const Moments& above,
                               bool isLabelled) {
    const auto [count, sum, squares, least, most] = above;
    double unit = 1;
    while (unit > 1e-7 && std::abs(std::remainder(value, unit)) > unit * 1e-4)
        unit /= 10;
    const double mean = sum / count;
    const double spread = std::sqrt(std::max(0.0, squares - sum * mean) / std::max(1.0, count - 1));
    const std::array<double, Other> meant{sum, mean, mean, spread, least, most, count};
    double slack = unit == 1 ? 0.5 : unit * (statistic == Sum ? std::sqrt(count) : 1);
    slack += statistic == Median ? spread : statistic == Deviation ? spread / count : 0;
    slack += isLabelled ? 1e-3 * std::abs(value) : 0;
    // A series that doubles ends in its sum too. A total may include what is not listed.
    const bool isBeyond = statistic == Sum && (value < least || value > most) && value != 2 * most;
    if (!(std::abs(value - meant.at(statistic)) <= slack) &&
        !(isLabelled && isBeyond && value > most))
        return std::nullopt;
    const double chance = std::min(1.0, 2 * slack / std::max(most - least, std::abs(value - mean)));
    return isBeyond ? chance / count / count : unit == 1 || statistic == Sum ? 1 : chance;
}

/// Whether a row holds a statistic. Without a label, chance must be ruled out.
bool holdsStatistic(const Record& row, Statistic statistic, const ColumnMoments& above,
                    bool isLabelled) {
    int cells = 0;
    int matches = 0;
    double chance = 1;
    for (std::size_t column = 0; column < above.size() && statistic < Other; ++column) {
        const CellValue cell = readCell(row.at(column).raw);
        if (!cell.isNumber() || above[column][0].count < (isLabelled && statistic != Mean ? 1
                                                          : isLabelled                    ? 3
                                                                                          : 4))
            continue;
        auto match = chanceOf(cell.withPoint, statistic, above[column][0], isLabelled);
        match = match ? match : chanceOf(cell.withComma, statistic, above[column][1], isLabelled);
        ++cells;
        matches += match ? 1 : 0;
        chance *= match.value_or(1);
    }
    // Beside sums there are often rates.
    if (isLabelled)
        return matches > 0 && (statistic == Sum ? 3 : 2) * matches >= cells;
    return chance < 2e-4 && (statistic == Sum ? 2 * matches > cells : matches == cells);
}

/// Whether all these rows summarise those above. That takes 4 points: neither a word nor a mean
/// has them alone, since ratings are called average and gaps are filled with means. Words that no
/// value bears out need 6.
bool areSummaries(std::span<const LateRow> rows, const ColumnMoments& above, bool hasNames) {
    std::array<int, Unknown> points{};
    bool isAnySure = false;
    bool takesAny = false; // Below statistics, a few more may have any name.
    for (const LateRow& row : rows) {
        const bool isFirst = &row == rows.data();
        if (!isFirst && (row.isRemark || !row.hasNumber))
            continue;
        const auto isCalled = [&](Words words) {
            return !row.isCategory && isAnyOf(row.label, words);
        };
        auto statistic =
            Statistic(std::ranges::find_if(statisticLabels, isCalled) - statisticLabels.begin());
        const bool isWord = !row.isCategory && (!hasDigit(row.label) || row.label.ends_with('%'));
        int score = 0;
        if (statistic != Unknown) {
            // The short labels are also names and codes.
            const bool isShort = statistic == Count || (statistic > Mean && row.label.size() <= 3);
            const bool isSure =
                row.isMisplaced || holdsStatistic(row.record, statistic, above, true);
            score = (isShort ? 1 : 3) + (isSure || (!isShort && row.followsGap) ? 1 : 0);
            isAnySure |= isSure || row.followsGap;
            takesAny |= statistic != Sum;
        }
        for (const Statistic each : {Sum, Mean, Deviation}) {
            if (statistic == Unknown && holdsStatistic(row.record, each, above, false)) {
                statistic = each;
                score = each == Sum || (isWord && (hasNames || row.followsGap)) ? 4 : 3;
                isAnySure = true;
                takesAny |= !isFirst;
            }
        }
        if (isFirst ? score < 2 : score == 0 && !(takesAny && isWord))
            return false;
        if (statistic != Unknown)
            points.at(statistic) = score;
    }
    return std::reduce(points.begin(), points.end()) >= (isAnySure ? 4 : 6);
}

std::vector<LateRow> lateRowsOf(Splitter splitter, const Dialect& dialect) {
    std::vector<LateRow> rows;
    std::map<std::string, int> uses;
    bool followsGap = false;
    for (Record record; splitter.next(record);) {
        followsGap |= record.extent() == 0;
        if (record.extent() == 0 || !dialect.isRow(record))
            continue;
        const std::size_t first = record.firstOf(&CellValue::isText);
        const std::string_view text = record.at(first).raw;
        LateRow row{record, std::string(text.substr(0, text.find('(')))};
        std::erase_if(row.label, [](char each) {
            return each == ' ' || each == '.' || each == ':' || each == '_';
        });
        ++uses[row.label];
        row.isMisplaced = !text.empty() && (first >= dialect.width || !dialect.isText[first]);
        row.followsGap = followsGap;
        row.hasNumber = record.firstOf(&CellValue::isNumber) < record.cells.size();
        const bool isProse = text.find(':') != text.npos || std::ranges::count(text, ' ') > 1;
        const bool goesOn = !rows.empty() && rows.back().isRemark;
        row.isRemark =
            row.hasNumber
                ? followsGap && record.cells.size() != dialect.width && (row.isMisplaced || goesOn)
                : !text.empty() && (goesOn || row.isMisplaced || (followsGap && isProse) ||
                                    record.cells.size() < dialect.usualExtent);
        followsGap &= row.isRemark || !row.hasNumber;
        rows.push_back(std::move(row));
    }
    for (LateRow& row : rows)
        row.isCategory = !row.label.empty() && uses[row.label] > 1;
    return rows;
}

/// The summaries and remarks that no row follows. `columns` are of the rows before this text.
Occurrences footerOf(Splitter splitter, const Dialect& dialect,
                     const std::vector<ColumnTally>& columns) {
    const std::vector<LateRow> rows = lateRowsOf(splitter, dialect);
    const bool hasNames = std::ranges::count(dialect.isText, true) > 0;
    ColumnMoments above(columns.size());
    std::ranges::transform(columns, above.begin(), &ColumnTally::moments);
    auto left = std::ranges::count_if(
        rows, [](const LateRow& row) { return row.hasNumber && !row.isRemark; });
    std::size_t start = 0;
    for (; start < rows.size(); ++start) {
        const LateRow& row = rows[start];
        if (start > 0 && left <= 12 &&
            areSummaries(std::span(rows).subspan(start), above, hasNames))
            break;
        left -= row.hasNumber && !row.isRemark ? 1 : 0;
        for (std::size_t column = 0; column < std::min(above.size(), row.record.cells.size());
             ++column) {
            if (const CellValue cell = readCell(row.record.cells[column].raw); cell.isNumber()) {
                above[column][0].add(cell.withPoint);
                above[column][1].add(cell.withComma);
            }
        }
    }
    // Remarks belong to it, and so does a heading that stands apart from the rows.
    while (start > 0 &&
           (rows[start - 1].isRemark ||
            (start < rows.size() && rows[start - 1].followsGap && !rows[start - 1].hasNumber)))
        --start;
    Occurrences footer;
    if (start > 0 && start < rows.size())
        footer.see(rows[start].record.line, rows[start].record.raw,
                   std::int64_t(rows.size() - start));
    return footer;
}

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

CellValue readVectorCell(const TableScan& scan, const Record& record, std::size_t column) {
    const CellVector vector = readVector(record.cells[column].raw);
    const int length = scan.dialect.vectorLengths.at(column);
    if (vector.isElided || (!vector.values.empty() && std::ssize(vector.values) != length)) {
        scan.file.refuse("the vector in line {} of {} {}. Save each with all its numbers, or name "
                         "other columns ⟦option columns⟧.",
                         formatCount(record.line), scan.dialect.title(column),
                         vector.isElided ? "is cut short"
                                         : formatText("has {} numbers, but others have {}",
                                                      vector.values.size(), length));
    }
    return vector.values.empty() ? readCell(record.cells[column].raw)
                                 : CellValue{CellValue::Kind::Unmarked};
}

void tallyRow(const TableScan& scan, const Record& record, Tally& tally) {
    const Dialect& dialect = scan.dialect;
    const bool isShort = record.cells.size() < dialect.usualExtent;
    if (record.extent() > dialect.width || (isShort && dialect.separator == blanks)) {
        scan.file.refuse(
            "line {} ({}) has {}, but the table has {}. {}.", formatCount(record.line),
            excerpt(record.raw), formatCount(std::int64_t(record.extent()), "cell"),
            formatCount(std::int64_t(dialect.usualExtent), "column"),
            isShort ? "Write NA where a value is missing"
                    : "Put cells that hold the separator in quotes, and keep one table in a file");
    }
    if (isShort)
        tally.shortRows.see(record.line, record.raw);
    if (!dialect.isPlain && isAnyOf(record.at(scan.nameColumn).raw, statisticLabels[Sum]))
        tally.totals.see(record.line, record.raw);
    if (scan.nameColumn < dialect.width)
        tally.nameHashes.push_back(std::hash<std::string_view>()(record.at(scan.nameColumn).raw));
    for (std::size_t index = 0; index < std::min(record.cells.size(), dialect.width); ++index) {
        const std::string_view cell = record.cells[index].raw;
        const CellValue parsed =
            index == scan.matrix ? readVectorCell(scan, record, index) : readCell(cell);
        ColumnTally& column = tally.columns[index];
        column.kinds[std::size_t(parsed.kind)].see(record.line, cell);
        column.hasSeveralWords |= parsed.isText() && cell != column.of(parsed.kind).text;
        if (parsed.isText() && cell.find(' ') == cell.npos && hasDigit(cell))
            ++column.codes;
        if (!parsed.isNumber())
            continue;
        ++column.numbers;
        column.moments[0].add(parsed.withPoint);
        column.moments[1].add(parsed.withComma);
        if (cell.back() == '%')
            column.percentages.see(record.line, cell);
        if (parsed.kind == CellValue::Kind::Integer) {
            column.leastDigits = std::min(column.leastDigits, cell.size());
            column.largest = std::max(column.largest, std::abs(parsed.withPoint));
            if (cell.size() > 1 && cell[0] == '0')
                column.leadingZeros.see(record.line, cell);
        }
    }
}

/// Only the last piece looks at `earlier`, which must then have all the others.
Tally tallyPiece(const TableScan& scan, const Piece& piece, const Tally& earlier) {
    const Dialect& dialect = scan.dialect;
    const std::string text = scan.file.text(piece.begin, piece.end);
    if (const std::size_t zero = text.find(std::string(512, '\0')); zero != text.npos) {
        scan.file.refuse(
            "line {} holds a block of NULs, as a crash leaves it. Copy or save the file again.",
            formatCount(piece.firstLine + countLineEnds({text.data(), zero})));
    }
    Splitter splitter(text, dialect.separator, piece.firstLine, dialect.width);
    Tally tally;
    tally.columns.resize(dialect.width);
    if (piece.isLast && !dialect.isPlain)
        tally.footer = footerOf(splitter, dialect, earlier.columns);
    for (Record record; splitter.next(record) && record.line != tally.footer.line;) {
        const bool isRow = dialect.isRow(record);
        tally.rows += isRow ? 1 : 0;
        // pandas writes "" for a gap in a single column, so that its row counts.
        if ((record.extent() > 0 || record.raw == "\"\"") && isRow) {
            tallyRow(scan, record, tally);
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
        const std::string& word = more.of(CellValue::Kind::Text).text;
        column.hasSeveralWords |= more.hasSeveralWords ||
                                  (!word.empty() && word != column.of(CellValue::Kind::Text).text);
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

void Occurrences::see(std::int64_t where, std::string_view what, std::int64_t times) {
    if (count == 0 && times > 0)
        *this = {0, where, std::string(what.substr(0, 50))};
    count += times;
}

std::string Occurrences::place(bool counts) const {
    return "line " + formatCount(line) + " (" + excerpt(text) + ")" +
           (counts && count > 1 ? " and " + formatCount(count - 1) + " more" : "");
}

TableScan::TableScan(const std::string& name, const std::string& dataset,
                     const ReadOptions& reading, const Monitor& monitor, std::int64_t mostBytes)
    : file(name, reading.encoding), dialect(findDialect(file, reading)) {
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
    while (goesOn()) {
        const std::size_t done = pieces.size();
        for (; goesOn() && pieces.size() < done + batch; at = pieces.back().end)
            pieces.push_back(cutPiece(file, dialect, at, line));
        const std::span<Piece> fresh = std::span(pieces).subspan(done);
        std::vector<Tally> tallies(fresh.size());
        const auto tally = [&](std::int64_t index) {
            monitor.throwIfCancelled();
            if (!fresh[index].isLast)
                tallies[index] = tallyPiece(*this, fresh[index], whole);
        };
        // In order, so that a message names the first bad line.
        parallelInOrder(std::ssize(fresh), int(batch), tally, [&](std::int64_t index) {
            if (fresh[index].isLast)
                tallies[index] = tallyPiece(*this, fresh[index], whole);
            fresh[index].firstRow = whole.rows;
            fresh[index].rows = tallies[index].rows;
            mergeTallies(whole, tallies[index]);
        });
    }
    rows = whole.filledRows; // Spreadsheets add empty rows at the end.
    chooseColumns(*this, whole, reading);
}

} // namespace lloydscope::csv
