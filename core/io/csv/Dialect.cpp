#include "core/io/csv/Dialect.h"

#include "core/data/Text.h"

namespace lloydscope::csv {
namespace {

/// Stands for no separator: text does not hold it.
constexpr char noSeparator = '\x1f';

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

struct Yield {
    char separator = noSeparator;
    std::int64_t numberLetters = 0;
    std::int64_t textCells = 0; ///< This and the bytes are of the lines with numbers.
    std::int64_t bytes = 0;
    std::int64_t fit = 0; ///< Positive if most lines have numbers and the width of a header.
};

Yield yieldOf(std::string_view sample, char separator) {
    Yield yield{separator};
    const bool isWhole = separator == noSeparator;
    Splitter splitter(sample, separator);
    std::size_t headerCells = 0;
    for (Record record; splitter.next(record);) {
        yield.fit -= record.extent() > 0 ? 1 : 0;
        if (record.raw.starts_with("# ") || (record.cells.size() < 2 && !isWhole))
            continue;
        std::int64_t texts = 0;
        std::int64_t letters = 0;
        for (const Cell& cell : record.cells) {
            const Reading reading = (isWhole ? readCell : readCellOrVector)(cell.raw);
            const int delimiters = reading.isVector() ? int(reading.withPoint) - 1 : 0;
            texts += reading.isText() || reading.isVector() ? 1 : 0;
            letters += reading.isNumber() ? std::ssize(cell.raw) - delimiters : 0;
        }
        yield.numberLetters += letters;
        headerCells = yield.numberLetters == 0 ? record.cells.size() : headerCells;
        yield.fit += letters > 0 && record.cells.size() == headerCells ? 2 : 0;
        yield.textCells += letters > 0 ? texts : 0;
        yield.bytes += letters > 0 ? std::ssize(record.raw) : 0;
    }
    return yield;
}

/// Lines such as "1,5" are one number or two. The header decides, and without one they are two
/// if each has the separator.
bool isSingleColumn(std::string_view sample, char separator) {
    std::size_t headerCells = 0;
    std::int64_t splitLines = 0;
    std::int64_t wholeLines = 0;
    Splitter splitter(sample, separator);
    for (Record record; splitter.next(record);) {
        if (readCell(record.raw).isNumber())
            ++(record.cells.size() > 1 ? splitLines : wholeLines);
        else if (splitLines + wholeLines == 0 && record.extent() > 0 &&
                 !record.raw.starts_with("# "))
            headerCells = record.cells.size();
    }
    return splitLines == 0 || (headerCells > 0 ? headerCells == 1 : wholeLines > 0);
}

/// "sep=;", which tells Excel the separator.
bool namesSeparator(std::string_view line) {
    if (line.starts_with('"'))
        line.remove_prefix(1);
    return (line.starts_with("sep=") || line.starts_with("SEP=")) && line.size() > 4 &&
           line.find_first_not_of("\",;\t", 5) == line.npos;
}

/// The one that fits the header, or else makes the most numbers. A single column gets one that is
/// not in its numbers.
char chooseSeparator(std::string_view sample) {
    Yield best;
    for (const char separator : {'\t', ';', '|', ','}) {
        // Between tabs, the others may stand inside text.
        const Yield yield =
            sample.find(separator) != sample.npos ? yieldOf(sample, separator) : best;
        const bool isMore = yield.numberLetters > best.numberLetters &&
                            (best.separator != '\t' || yield.textCells <= best.textCells ||
                             yield.bytes > 2 * best.bytes);
        if ((yield.fit > 0) == (best.fit > 0) ? isMore : yield.fit > 0)
            best = yield;
    }
    // Blanks also stand inside text, which they cut into more pieces.
    if (const Yield yield = yieldOf(sample, blanks);
        yield.numberLetters > best.numberLetters &&
        (yield.textCells < best.textCells || (best.separator == '\t' && yield.textCells == 0) ||
         (yield.bytes > 2 * best.bytes && yield.numberLetters > 2 * best.numberLetters)))
        best = yield;
    if (yieldOf(sample, noSeparator).numberLetters > best.numberLetters &&
        isSingleColumn(sample, best.separator))
        return ';';
    return best.separator == noSeparator ? ',' : best.separator;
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
    if (!first.raw.starts_with('#') || first.isQuoted || !readCell(first.raw).isText())
        return false;
    if (record.cells.size() < std::max<std::size_t>(2, usualExtent) || record.extent() > width)
        return true;
    std::int64_t surplus = 0; // Of numbers over words, where numbers belong.
    for (std::size_t column = 1; column < record.extent(); ++column) {
        const Reading reading = readCellOrVector(record.cells[column].raw);
        surplus += isText[column] ? 0 : int(reading.isNumber()) - int(reading.isText());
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

Dialect findDialect(TextFile& file, const std::string& header) {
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
    const std::string first = sample.substr(0, sample.find_first_of("\r\n"));
    const bool isNamed = namesSeparator(first);
    const char separator = isNamed ? first[first.find('=') + 1] : chooseSeparator(table);
    std::vector<Record> records;
    Splitter splitter(table, separator, std::max<std::int64_t>(1, headerLine));
    for (Record record; records.size() < 5000 && splitter.next(record);) {
        if ((record.line > 1 || !isNamed) && (record.extent() > 0 || records.size() < 1000))
            records.push_back(record);
    }
    if (headerLine > 0 &&
        (records.size() < 2 || records[0].line != headerLine || records[0].extent() == 0))
        file.refuse("line {} has no names with rows below them. Name another (--header).", header);
    Dialect dialect = findHeader(records, separator, header, file);
    noteCommasInNumbers(dialect, records);
    return dialect;
}

} // namespace lloydscope::csv
