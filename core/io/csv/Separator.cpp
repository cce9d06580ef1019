#include "core/io/csv/Separator.h"

#include "core/io/csv/Numbers.h"
#include "core/io/csv/Splitter.h"

namespace lloydscope::csv {
namespace {

/// Stands for no separator: text does not hold it.
constexpr char none = '\x1f';

struct Yield {
    char separator = none;
    std::int64_t numberLetters = 0;
    std::int64_t textCells = 0; ///< In the lines with numbers.
};

bool isRemark(const Record& record) {
    return record.raw.starts_with("# ");
}

Yield yieldOf(std::string_view sample, char separator) {
    Yield yield{separator};
    Splitter splitter(sample, separator);
    for (Record record; splitter.next(record);) {
        if (isRemark(record))
            continue;
        std::int64_t texts = 0;
        const std::int64_t lettersBefore = yield.numberLetters;
        for (const Cell& cell : record.cells) {
            const Reading reading = readCell(cell.raw);
            texts += reading.isText() ? 1 : 0;
            if (reading.isNumber() && (record.cells.size() > 1 || separator == none))
                yield.numberLetters += std::ssize(cell.raw);
        }
        yield.textCells += yield.numberLetters > lettersBefore ? texts : 0;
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
        else if (splitLines + wholeLines == 0 && record.extent() > 0 && !isRemark(record))
            headerCells = record.cells.size();
    }
    return splitLines == 0 || (headerCells > 0 ? headerCells == 1 : wholeLines > 0);
}

} // namespace

bool namesSeparator(std::string_view line) {
    if (line.starts_with('"'))
        line.remove_prefix(1);
    return (line.starts_with("sep=") || line.starts_with("SEP=")) && line.size() > 4 &&
           line.find_first_not_of("\",;\t", 5) == line.npos;
}

char chooseSeparator(std::string_view sample) {
    if (const std::string_view first = sample.substr(0, sample.find_first_of("\r\n"));
        namesSeparator(first))
        return first[first.find('=') + 1];

    Yield best;
    for (const char separator : {'\t', ';', '|', ','}) {
        if (const Yield yield = yieldOf(sample, separator);
            yield.numberLetters > best.numberLetters)
            best = yield;
    }
    // Blanks also stand inside text, which they cut into more pieces.
    if (const Yield yield = yieldOf(sample, blanks);
        yield.numberLetters > best.numberLetters &&
        (yield.textCells < best.textCells || best.numberLetters == 0 ||
         (best.separator == '\t' && yield.textCells == 0) ||
         yield.numberLetters > 20 * best.numberLetters))
        best = yield;
    if (yieldOf(sample, none).numberLetters > best.numberLetters &&
        isSingleColumn(sample, best.separator))
        return ';';
    return best.separator == none ? ',' : best.separator;
}

} // namespace lloydscope::csv
