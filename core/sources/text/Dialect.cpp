#include "core/sources/text/TableScan.h"

#include "core/base/Text.h"
#include "core/sources/text/Separator.h"

#include <cmath>
#include <set>

namespace lloydscope::csv {
namespace {

/// A record that is not empty, with its cells counted.
struct Line {
    const Record* record = nullptr;
    bool standsApart = false; ///< It follows an empty line, or a title.
    std::vector<CellValue> parsed = {};
    std::size_t filled = 0;
    std::size_t words = 0; ///< This, `gaps` and `numbers` count only in the columns of numbers.
    std::size_t gaps = 0;  ///< Missing values that are written out, such as NA.
    std::vector<double> numbers = {};

    std::size_t size() const { return parsed.size(); }
    bool hasNumber() const { return std::ranges::any_of(parsed, &CellValue::isNumber); }
    bool hasCorner() const { return record->cells[0].raw.empty(); }
    bool hasHash() const { return record->cells[0].raw.starts_with('#') && parsed[0].isText(); }
};

using Lines = std::span<const Line>;

/// A file's first lines, and what they have shown so far.
struct Sample : Dialect {
    std::vector<Line> lines;
    std::size_t filledColumns = 0;
    std::size_t numberColumns = 0;

    void note(const Line& line, const std::string& what) {
        notes.push_back(formatText("Line {} ({}) {}.", formatCount(line.record->line),
                                   excerpt(line.record->raw), what));
    }
};

std::vector<std::string> namesOn(const Record& record) {
    std::vector<std::string> names(record.cells.size());
    std::ranges::transform(record.cells, names.begin(), &Cell::text);
    return names;
}

bool hasDuplicates(std::vector<std::string> names) {
    std::erase(names, "");
    return std::set(names.begin(), names.end()).size() < names.size();
}

bool isFraction(double value) {
    return value != std::floor(value);
}

void findColumn(Sample& sample, std::size_t column, const std::vector<const Line*>& rows) {
    std::size_t numbers = 0;
    std::size_t texts = 0;
    std::map<int, std::size_t> lengths;
    std::pair<std::size_t, int> usual;
    std::size_t withPoints = 0;
    for (const Line* row : rows) {
        const CellValue& cell = row->parsed[column];
        numbers += cell.isNumber() ? 1 : 0;
        texts += cell.isText() ? 1 : 0;
        if (cell.isVector()) {
            usual = std::max(usual, {++lengths[int(cell.withPoint)], int(cell.withPoint)});
            withPoints += row->record->cells[column].raw.find('.') != std::string::npos ? 1 : 0;
        }
    }
    if (texts > numbers && rows.size() >= 8 && !sample.shortNames) {
        std::set<std::string_view> names;
        for (const Line* row : rows)
            names.insert(row->record->cells[column].raw);
        if (names.size() == rows.size() &&
            std::ranges::all_of(names, [](auto name) { return name.size() <= 32; }))
            sample.shortNames = column;
    }
    sample.isText.push_back(texts > numbers);
    sample.filledColumns += texts + numbers > 0 ? 1 : 0;
    if (texts > numbers || numbers == 0)
        return;
    // Lists of whole numbers that differ in length are tags or tokens.
    if (2 * std::max(usual.first, withPoints) > rows.size())
        sample.vectorLengths[column] = usual.second;
    ++sample.numberColumns;
    for (Line& line : sample.lines) {
        if (line.record->at(column).raw.empty())
            continue;
        // In the first line, "<5" and "(0, 1)" may be names.
        const CellValue& cell = line.parsed[column];
        const bool isName = cell.isVector()
                                ? lengths.size() + usual.first == 2 && numbers > 1
                                : cell.kind == CellValue::Kind::Odd && !line.hasNumber();
        if (cell.isText() || (isName && &line == sample.lines.data()))
            ++line.words;
        else if (cell.isNumber())
            line.numbers.push_back(cell.withPoint);
        else
            ++line.gaps;
    }
}

/// Takes the shape of the rows from the most common among the lines with numbers, or among all
/// lines of a plain table.
void findColumns(Sample& sample) {
    std::vector<const Line*> rows;
    for (const Line& line : sample.lines) {
        if (line.hasNumber() || sample.isPlain)
            rows.push_back(&line);
    }
    if (!sample.isPlain && !std::ranges::all_of(rows, &Line::hasHash))
        std::erase_if(rows, std::mem_fn(&Line::hasHash));
    std::map<std::size_t, std::size_t> sizes;
    std::pair<std::size_t, std::size_t> usual;
    for (const Line* row : rows)
        usual = std::max(usual, {sizes[row->size()] += row->filled, row->size()});
    sample.width = usual.second;
    std::erase_if(rows, [&](const Line* row) { return row->size() != sample.width; });
    std::vector<double> firsts;
    for (const Line* row : rows) {
        sample.usualExtent = std::max(sample.usualExtent, row->record->extent());
        if (row->parsed[0].isNumber())
            firsts.push_back(row->parsed[0].withPoint);
    }
    sample.hasCounter = !firsts.empty() && firsts[0] <= 1 && isCounting(firsts);
    for (std::size_t column = 0; column < sample.width; ++column)
        findColumn(sample, column, rows);
}

/// Settings above a table may look like a few of its rows, until new names follow that stand apart.
Lines withoutPreamble(const Sample& sample, const TextFile& file) {
    const auto all = std::ranges::count_if(sample.lines, &Line::hasNumber);
    std::set<std::string_view> seen;
    Lines table = sample.lines;
    for (std::ptrdiff_t above = 0, rows = 0, mostSettings = 10; const Line& line : sample.lines) {
        above += line.numbers.empty() ? 0 : 1;
        rows += line.words == 0 && 2 * line.numbers.size() > sample.numberColumns &&
                        line.size() == sample.width && !line.record->raw.starts_with('!')
                    ? 1
                    : 0;
        if (sample.width < 2 || line.hasNumber() || line.words != sample.numberColumns ||
            line.filled + 1 < sample.filledColumns || hasDuplicates(namesOn(*line.record)))
            continue;
        const bool isNew = seen.insert(line.record->raw).second && line.standsApart;
        if (isNew && rows <= mostSettings && 3 * above <= all) {
            table = table.subspan(&line - table.data());
            rows = 0;
        } else if (isNew && all - above > 12 && (line.words > 1 || rows < 20)) {
            file.refuse("line {} ({}) seems to start a second table. Keep one table in a file, or "
                        "name the header's line ⟦option header⟧.",
                        formatCount(line.record->line), excerpt(line.record->raw));
        }
        mostSettings = rows == 0 ? 2 : mostSettings; // Below names, numbers are likely rows.
    }
    return table;
}

/// Of two lines with as many names the upper wins, unless a title may well have that many.
bool isBetterHeader(const Sample& sample, const Line& lower, const Line& upper) {
    const auto below = std::min(lower.filled - (lower.hasCorner() ? 0 : 1), sample.width - 1);
    const auto above = std::min(upper.filled - (upper.hasCorner() ? 0 : 1), sample.width - 1);
    if (lower.numbers.size() >= lower.words && lower.size() >= sample.usualExtent)
        return below > above && below >= 8 && isMonotonic(lower.numbers);
    const std::string_view last = lower.record->at(lower.record->extent() - 1).raw;
    const bool areUnits = last.find_first_of("[(") == 0 || hasDuplicates(namesOn(*lower.record));
    const bool isTitle = upper.hasNumber() || sample.separator == blanks ||
                         (upper.filled <= 2 && ((last.size() > 2 && !sample.isText[0]) ||
                                                upper.record->raw.find(", ") != last.npos));
    return below > above || (below == above && (lower.standsApart || (isTitle && !areUnits)));
}

const Line* namesAmong(const Sample& sample, Lines lines) {
    const Line* best = nullptr;
    for (const std::size_t extent = sample.usualExtent; const Line& line : lines) {
        const bool isShort = line.size() + 1 == extent;
        const bool fits = sample.separator != blanks || isShort || line.size() == extent;
        // One cell above two columns is a title, unless R has quoted it.
        const bool isOne = isShort ? line.record->cells[0].isQuoted : line.hasCorner();
        const bool isWide = 2 * line.filled > sample.filledColumns || (extent == 2 && isOne);
        if (fits && isWide && (line.words > 0 || (isShort && (isOne || !line.hasNumber()))) &&
            (best == nullptr || isBetterHeader(sample, line, *best)))
            best = &line;
    }
    return best;
}

/// Whether the first line's empty first cell is a corner rather than a gap: the column below it
/// names or counts the rows, or the numbers beside it are unlike theirs.
bool hasEmptyCorner(Lines lines) {
    std::vector<double> firsts;
    std::vector<std::string> names;
    for (const Line& row : lines.subspan(1)) {
        if (!lines[0].hasCorner() || (row.hasCorner() && !row.numbers.empty()))
            return false;
        names.push_back(row.record->cells[0].text());
        if (row.parsed[0].isNumber())
            firsts.push_back(row.parsed[0].withPoint);
    }
    const std::vector<double>& values = lines[0].numbers;
    const auto fractions = [](const auto& all) { return std::ranges::count_if(all, isFraction); };
    return lines[0].hasCorner() && !values.empty() &&
           ((firsts.size() < 2 ? !hasDuplicates(names)
                               : fractions(firsts) == 0 && isMonotonic(firsts)) ||
            (values.size() > 2 && isCounting(values)) ||
            (values.size() > 4 && isMonotonic(values)) ||
            (fractions(values) == 0 && 2 * fractions(lines.back().numbers) > std::ssize(values)));
}

/// Whether the first line is the 0, 1, 2 that pandas writes for columns without names: in some
/// column, all that follows is typed with decimals or is far larger.
bool startsWithColumnNumbers(Lines lines) {
    const Line& top = lines[0];
    for (std::size_t column = 0; column < top.size(); ++column) {
        if (top.record->cells[column].raw != std::to_string(column))
            return false;
    }
    for (std::size_t column = 0; column < top.size() && lines.size() > 4; ++column) {
        std::vector<double> values{double(column)};
        bool isUnlike = true;
        for (const Line& row : lines.subspan(1)) {
            const CellValue cell = readCell(row.record->at(column).raw);
            isUnlike &= cell.kind != CellValue::Kind::Integer ||
                        (column > 1 && cell.withPoint > 10.0 * double(column));
            if (cell.isNumber())
                values.push_back(cell.withPoint);
        }
        if (isUnlike && values.size() > 4 && !isMonotonic(values))
            return true;
    }
    return false;
}

/// Whether the first line holds wavelengths, years or the columns' own numbers: it is marked as a
/// header, or has an order that the rows lack.
bool startsWithNumberNames(Lines lines) {
    const std::vector<double>& values = lines[0].numbers;
    if (lines.size() < 2 || values.empty())
        return false;
    const std::vector<double>& next = lines[1].numbers;
    if (hasEmptyCorner(lines) || startsWithColumnNumbers(lines) ||
        (next.empty() && lines[1].words > 1 && lines.size() > 2))
        return true;
    if (!isMonotonic(values) || next.size() < 2)
        return false;
    const auto isYear = [](double value) {
        return value >= 1900 && value <= 2100 && !isFraction(value);
    };
    const auto isEven = [](const std::vector<double>& all) {
        const double step = (all.back() - all[0]) / double(all.size() - 1);
        const auto jumps = [&](double a, double b) { return std::abs((b - a) / step - 1) > 0.01; };
        return std::ranges::adjacent_find(all, jumps) == all.end();
    };
    const auto sorted = std::ranges::count_if(lines.subspan(1), isMonotonic, &Line::numbers);
    const bool areSorted = 2 * sorted >= std::ssize(lines) - 1;
    const auto fractions = std::ranges::count_if(next, isFraction);
    const auto isWhole = [](const Line& line) {
        return std::ranges::none_of(line.numbers, isFraction);
    };
    const bool isPivot = lines.size() > 5 && values.size() > 2 && lines[0].parsed[0].isText() &&
                         isWhole(lines[0]) && std::ranges::count_if(lines, isWhole) == 1;
    return isPivot || (values.size() >= 8 && (!areSorted || (isEven(values) && !isEven(next)))) ||
           (std::ranges::all_of(values, isYear) && !std::ranges::all_of(next, isYear)) ||
           (lines[0].record->raw.size() == 3 && values[1] == 1 && fractions == 2) || // "0,1"
           (isCounting(values) && values[0] <= 1 && values.size() > 2 &&
            (fractions > 0 || (values[0] == 0 && !areSorted)));
}

/// The record without the # that numpy.savetxt puts before a header.
Record withoutHash(Record record, char separator) {
    if (const std::string_view raw = record.raw; raw.starts_with('#'))
        Splitter(raw.substr(1), separator, record.line).next(record);
    return record;
}

void takeNames(Sample& sample, const Record& typed, const TextFile& file) {
    const Record header = withoutHash(typed, sample.separator);
    const std::size_t extent = sample.usualExtent;
    sample.headerLine = header.line;
    sample.isHeaderShort = header.cells.size() < sample.width && header.extent() + 1 == extent;
    if (header.cells.size() < extent && !sample.isHeaderShort) {
        file.refuse("the header in line {} has {}, but the rows have {}. Name each column, and put "
                    "cells that hold the separator in quotes.",
                    formatCount(header.line), formatCount(std::ssize(header.cells), "cell"),
                    extent);
    }
    sample.names = namesOn(header);
    sample.firstName = sample.isHeaderShort || sample.separator == blanks ? "" : typed.at(0).text();
    sample.names.insert(sample.names.begin(), sample.isHeaderShort ? 1 : 0, "");
    sample.width = std::max(sample.width, sample.names.size());
    sample.usualExtent = std::max(extent, header.extent());
    sample.names.resize(sample.width);
    sample.isText.resize(sample.width);
}

/// Lines of text between the first line and the numbers belong to the header. If names repeat,
/// these lines are lower levels of the names, and are joined to them.
void takeLinesBelowNames(Sample& sample, Lines lines) {
    std::vector<std::string> joined = sample.names;
    const auto join = [&](const Record& level) {
        for (std::size_t column = 0; std::string& name : joined) {
            const std::string more = level.at(column++).text();
            name += name.empty() || more.empty() ? more : ' ' + more;
        }
    };
    std::size_t count = 1;
    for (; count < lines.size(); ++count) {
        const Line& line = lines[count];
        // Dashes stand for no unit, or underline the names.
        const bool isDashes = line.record->raw.find_first_not_of("-+:,;| \t") == std::string::npos;
        const bool isLevel = hasDuplicates(joined);
        const std::size_t numbers = line.numbers.size();
        // A name with a single word or a failure, right above the numbers, is a row with gaps.
        const auto isFailure = [](Cell cell) {
            return isAnyOf(cell.raw, {"failed", "absent", "unknown", "pending", "error"});
        };
        const Lines rest = lines.subspan(count);
        const bool isRow =
            count == 1 && sample.isText[0] &&
            (line.words == 1 || std::ranges::count_if(line.record->cells, isFailure) > 1) &&
            line.parsed[0].isText() && rest.size() > 1 && rest[1].hasNumber() &&
            line.record->raw.find_first_of("[(/%") == std::string::npos &&
            !isAnyOf(line.record->cells[0].raw, {"unit", "units", "string", "id", "name"});
        // In a line of units, 1 stands for no unit.
        const bool hasNoValue = std::ranges::count(line.numbers, 1.0) == std::ssize(line.numbers);
        const bool isText = line.words > numbers && (hasNoValue || line.hasCorner()) && !isRow;
        // A level of numbers has an empty corner too, or stands above the name of the index.
        if (!isText && !isDashes &&
            !(isLevel && lines[0].hasCorner() &&
              (hasEmptyCorner(rest) || (rest.size() > 2 && rest[1].filled == 1))))
            break;
        if (isLevel)
            join(*line.record);
    }
    const bool hasLevels = joined != sample.names && !hasDuplicates(joined);
    // After a full line of text, one with nothing where numbers belong closes the header: it
    // holds the columns' roles, or the name of the index.
    const Line& last = lines[count - 1];
    const Record* end = last.record;
    const std::size_t corner = lines[0].hasCorner() ? 1 : 0;
    const bool isFull = hasLevels || (last.filled + corner >= sample.filledColumns &&
                                      last.words > 0 && (corner > 0 || last.parsed[0].isText()));
    if (count > 1 && count < lines.size() && isFull &&
        (end[1].extent() == 0 || lines[count].numbers.size() + lines[count].gaps == 0))
        join(*++end);
    sample.firstLine = end->line + 1;
    if (hasLevels) {
        sample.names = joined;
        sample.hasIndex =
            lines[0].hasCorner() || lines.back().parsed[0].kind == CellValue::Kind::Integer;
    } else if (count > 1) {
        sample.note(lines[1], "and any further text above the numbers belongs to the header");
    }
}

/// The records that are not empty, but for `skipped`.
std::vector<Line> linesOf(const std::vector<Record>& records, const Record* skipped) {
    std::vector<Line> lines;
    for (bool isApart = false; const Record& record : records) {
        Line line{&record, isApart};
        for (const Cell& cell : record.cells) {
            line.parsed.push_back(readCellOrVector(cell.raw));
            line.filled += cell.raw.empty() ? 0 : 1;
        }
        isApart = record.extent() < (record.cells.size() == 2 ? 1 : 2);
        if (line.filled > 0 && &record != skipped)
            lines.push_back(std::move(line));
    }
    return lines;
}

/// The first line that is mostly numbers and has no word among them, or else that has any number.
Lines::iterator firstRowOf(const Sample& sample, Lines table) {
    const auto isWide = [&](const Line& line) {
        return line.size() >= sample.usualExtent && !line.numbers.empty();
    };
    const auto row = std::ranges::find_if(table, [&](const Line& line) {
        return isWide(line) && line.words == 0 && 2 * line.numbers.size() > sample.numberColumns;
    });
    return row != table.end() ? row : std::ranges::find_if(table, isWide);
}

/// Without a header, the names may stand in the comments that end right above `first`.
void takeNamesFromComments(Sample& sample, const std::vector<Record>& records, const Record* first,
                           const TextFile& file) {
    for (; first != records.data() && first[-1].raw.starts_with('#'); --first) {
        const Record remark = withoutHash(first[-1], sample.separator);
        if (remark.extent() != sample.usualExtent ||
            (!sample.names.empty() && !hasDuplicates(sample.names)) ||
            remark.firstOf(&CellValue::isNumber) < remark.cells.size())
            break;
        takeNames(sample, first[-1], file);
    }
}

/// In a table of annotations with texts, nothing sets a header or a remark apart from a row. So the
/// header is the first full line, and all that follows is rows. None for a table of numbers.
std::optional<Dialect> plainDialect(Sample sample, const std::string& header,
                                    const TextFile& file) {
    sample.isPlain = true;
    findColumns(sample);
    const auto top = std::ranges::find_if(
        sample.lines, [&](const Line& line) { return line.size() + 1 >= sample.width; });
    if (top == sample.lines.end() ||
        (sample.numberColumns > 0 && std::ranges::count(sample.isText, true) == 0))
        return std::nullopt;
    if (top != sample.lines.begin())
        sample.note(sample.lines[0],
                    formatText("is skipped: the table starts in line {}", top->record->line));
    sample.usualExtent = sample.width;
    sample.firstLine = top->record->line;
    if (header.empty() ? top->numbers.empty() || top->words > 0 || top->hasCorner()
                       : header != "none") {
        takeNames(sample, *top->record, file);
        ++sample.firstLine;
    }
    return sample;
}

/// Finds the names and the first row among a file's first records.
Dialect findHeader(const std::vector<Record>& records, char separator, const ReadOptions& reading,
                   const TextFile& file) {
    const std::string& header = reading.header;
    Sample sample;
    sample.separator = separator;
    // The second line of GCT 1.3 counts the lines of sample metadata, which may be numbers.
    const Record* counts =
        records.size() > 2 && records[0].at(0).raw == "#1.3" ? &records[1] : nullptr;
    sample.lines = linesOf(records, counts);
    if (auto plain = reading.isForAnnotations ? plainDialect(sample, header, file) : std::nullopt)
        return std::move(*plain);
    findColumns(sample);
    const bool isNone = header == "none";
    const bool isGiven = !header.empty() && !isNone;
    // A line that starts with # counts only as the given header, or as a row whose name starts so.
    std::erase_if(sample.lines, [&](const Line& line) {
        return line.hasHash() && !(isGiven && line.record == records.data()) &&
               (line.numbers.empty() || !sample.isText[0] || sample.isComment(*line.record));
    });
    const Lines table = header.empty() ? withoutPreamble(sample, file) : sample.lines;
    auto row = firstRowOf(sample, table);
    if (row == table.end())
        file.refuseWithoutNumbers();
    const Line* given = isGiven ? table.data() : nullptr;
    const Line* names = header.empty() ? namesAmong(sample, {table.begin(), row}) : given;
    // Below names that start with #, a line with a single cell is no title.
    const Record& above = table[0].record[table[0].record == records.data() ? 0 : -1];
    const bool isNamed = above.raw.starts_with('#') && above.extent() == sample.usualExtent;
    while (
        names == nullptr && row != table.begin() && row[-1].size() >= sample.usualExtent &&
        (isNone || (row[-1].words == 0 && (isNamed || row[-1].gaps + row[-1].numbers.size() > 0))))
        --row;
    if (names == nullptr && !isNone && startsWithNumberNames({row, table.end()}))
        names = &*row;
    const Line& top = names != nullptr ? *names : *row;
    const Record* first = top.record;
    if (&top != sample.lines.data())
        sample.note(sample.lines[0],
                    formatText("is skipped: the table starts in line {}", first->line));
    if (names != nullptr) {
        takeNames(sample, *first, file);
        takeLinesBelowNames(sample, table.subspan(names - table.data()));
        if (const double count = counts != nullptr ? readCell(counts->at(3).raw).withPoint : -1;
            count >= 0 && count < 1e6)
            sample.firstLine = first->line + 1 + std::int64_t(count);
        sample.header = top.filled > top.numbers.size() ? first->raw : ""; // A row may equal 0,1.
        if (!isGiven && top.numbers.size() > top.words &&
            (top.words > 0 || !top.hasCorner() || std::ranges::any_of(top.numbers, isFraction)))
            sample.note(top, "is read as the header. If it is a row, say so ⟦option header none⟧");
        return sample;
    }
    while (&top == sample.lines.data() && first != records.data() && first[-1].extent() == 0 &&
           !first[-1].raw.empty())
        --first; // The first rows may be empty.
    sample.firstLine = first->line;
    if (!isNone)
        takeNamesFromComments(sample, records, first, file);
    if (!isNone && sample.names.empty() &&
        (sample.filledColumns > sample.numberColumns || top.hasCorner()))
        sample.note(top, "is read as a row. If it is the header, say so ⟦option header⟧");
    return sample;
}

/// Whole lines: 256 kB of them, or more where they are long or the header is far down.
std::string sampleOf(TextFile& file, std::int64_t headerLine) {
    for (std::int64_t bytes = 1 << 18;; bytes *= 2) {
        const std::string head = file.bytes(file.start(), file.reach(file.start() + bytes));
        const std::int64_t lines = countLineEnds(head);
        const bool isMost = bytes > TextFile::mostLineBytes;
        if (std::ssize(head) < bytes)
            return file.text(file.start(), file.start() + std::ssize(head));
        if (isMost && lines == 0)
            file.refuseLongLine(1);
        if (isMost || lines - headerLine >= (bytes < 1 << 21 ? 100 : 4))
            return file.text(file.start(),
                             file.start() + std::int64_t(head.find_last_of("\r\n")) + 1);
    }
}

/// If every row is like "1,5", only the header has told whether that is one number or two.
void noteCommasInNumbers(Dialect& dialect, const std::vector<Record>& records) {
    const auto isDoubtful = [&](const Record& record) {
        return !dialect.isRow(record) || record.extent() == 0 ||
               (readCell(record.raw).isNumber() && record.raw.find(',') != record.raw.npos);
    };
    if ((dialect.width > 1 && !dialect.names.empty()) || !std::ranges::all_of(records, isDoubtful))
        return;
    dialect.notes.push_back(
        "Lines such as " + excerpt(records.back().raw) + " are read as " +
        (dialect.width == 1 ? "one number. If each is several, name all columns above them."
                            : "separate numbers. If each is one, name the column above them."));
}

} // namespace

bool Dialect::isComment(const Record& record) const {
    const Cell first = record.at(0);
    if (isPlain || !first.raw.starts_with('#') || first.isQuoted || !readCell(first.raw).isText())
        return false;
    if (record.cells.size() < std::max<std::size_t>(2, usualExtent) || record.extent() > width)
        return true;
    std::int64_t surplus = 0; // Of numbers over words, where numbers belong.
    for (std::size_t column = 1; column < record.extent(); ++column) {
        const CellValue parsed = readCellOrVector(record.cells[column].raw);
        surplus += isText[column] ? 0 : int(parsed.isNumber()) - int(parsed.isText());
    }
    return surplus < (isText[0] ? 0 : 1);
}

bool Dialect::isRow(const Record& record) const {
    // An empty line is a record only of a table with one column.
    return record.line >= firstLine &&
           (record.cells.size() > 1 || record.extent() > 0 || width == 1) &&
           (header.empty() || record.raw != header) && !isComment(record);
}

std::string Dialect::title(std::size_t column) const {
    const bool isNamed = !names.empty() && !names[column].empty();
    return "column " + (isNamed ? excerpt(names[column]) : "number " + std::to_string(column + 1));
}

std::string Dialect::fieldName(std::size_t column) const {
    std::string name = names.empty() ? "" : names[column];
    const bool isFit = name.find_first_not_of('.') != name.npos && name.find('/') == name.npos;
    return isFit && std::ranges::count(names, name) == 1 ? name : formatText("v{}", column + 1);
}

Dialect findDialect(TextFile& file, const ReadOptions& reading) {
    const std::string& header = reading.header;
    const std::int64_t headerLine = header.empty() || header == "none" ? 0 : std::stoll(header);
    const std::string sample = sampleOf(file, headerLine);
    // UTF-16 and UTF-32 pass for UTF-8 whose letters are half NULs.
    if (4 * std::ranges::count(sample, '\0') > std::ssize(sample))
        file.refuseEncoding(file.start() + std::int64_t(sample.find('\0')));
    std::size_t top = 0;
    for (std::int64_t line = 1; line < headerLine && top < sample.size(); ++line) {
        top = std::min(sample.find_first_of("\r\n", top), sample.size() - 1);
        top += sample.compare(top, 2, "\r\n") == 0 ? 2 : 1;
    }
    const std::string_view table = std::string_view(sample).substr(top);
    const std::optional<char> named =
        namedSeparator(sample.substr(0, sample.find_first_of("\r\n")));
    const char separator = named                      ? *named
                           : reading.isForAnnotations ? separatorOfHeader(table)
                                                      : chooseSeparator(table);
    std::vector<Record> records;
    Splitter splitter(table, separator, std::max<std::int64_t>(1, headerLine));
    for (Record record; records.size() < 5000 && splitter.next(record);) {
        if ((record.line > 1 || !named) && (record.extent() > 0 || records.size() < 1000))
            records.push_back(record);
    }
    if (headerLine > 0 &&
        (records.size() < 2 || records[0].line != headerLine || records[0].extent() == 0))
        file.refuse("line {} has no names with rows below them. Name another ⟦option header⟧.",
                    header);
    Dialect dialect = findHeader(records, separator, reading, file);
    noteCommasInNumbers(dialect, records);
    return dialect;
}

} // namespace lloydscope::csv
