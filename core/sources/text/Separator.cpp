#include "core/sources/text/Separator.h"

#include "core/sources/text/Cells.h"

#include <algorithm>

namespace lloydscope::csv {
namespace {

/// Stands for no separator: text does not hold it.
constexpr char noSeparator = '\x1f';

/// How well a separator cuts a sample into numbers.
struct SeparatorScore {
    char separator = noSeparator;
    std::int64_t numberLetters = 0;
    std::int64_t textCells = 0; ///< This and the bytes are of the lines with numbers.
    std::int64_t bytes = 0;
    std::int64_t fit = 0; ///< Positive if most lines have numbers and the width of a header.
};

SeparatorScore scoreOf(std::string_view sample, char separator) {
    SeparatorScore score{separator};
    const bool isWhole = separator == noSeparator;
    Splitter splitter(sample, separator);
    std::size_t headerCells = 0;
    for (Record record; splitter.next(record);) {
        score.fit -= record.extent() > 0 ? 1 : 0;
        if (record.raw.starts_with("# ") || (record.cells.size() < 2 && !isWhole))
            continue;
        std::int64_t texts = 0;
        std::int64_t letters = 0;
        for (const Cell& cell : record.cells) {
            const CellValue parsed = (isWhole ? readCell : readCellOrVector)(cell.raw);
            const int delimiters = parsed.isVector() ? int(parsed.withPoint) - 1 : 0;
            texts += parsed.isText() || parsed.isVector() ? 1 : 0;
            letters += parsed.isNumber() ? std::ssize(cell.raw) - delimiters : 0;
        }
        score.numberLetters += letters;
        headerCells = score.numberLetters == 0 ? record.cells.size() : headerCells;
        score.fit += letters > 0 && record.cells.size() == headerCells ? 2 : 0;
        score.textCells += letters > 0 ? texts : 0;
        score.bytes += letters > 0 ? std::ssize(record.raw) : 0;
    }
    return score;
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

} // namespace

std::optional<char> namedSeparator(std::string_view line) {
    if (line.starts_with('"'))
        line.remove_prefix(1);
    const bool names = (line.starts_with("sep=") || line.starts_with("SEP=")) && line.size() > 4 &&
                       line.find_first_not_of("\",;\t", 5) == line.npos;
    return names ? std::optional(line[4]) : std::nullopt;
}

char chooseSeparator(std::string_view sample) {
    SeparatorScore best;
    for (const char separator : {'\t', ';', '|', ','}) {
        // In a file with tabs, the other separators may stand inside text.
        const SeparatorScore score =
            sample.find(separator) != sample.npos ? scoreOf(sample, separator) : best;
        const bool isMore = score.numberLetters > best.numberLetters &&
                            (best.separator != '\t' || score.textCells <= best.textCells ||
                             score.bytes > 2 * best.bytes);
        if ((score.fit > 0) == (best.fit > 0) ? isMore : score.fit > 0)
            best = score;
    }
    // Blanks also stand inside text, which they cut into more pieces.
    if (const SeparatorScore score = scoreOf(sample, blanks);
        score.numberLetters > best.numberLetters &&
        (score.textCells < best.textCells || (best.separator == '\t' && score.textCells == 0) ||
         (score.bytes > 2 * best.bytes && score.numberLetters > 2 * best.numberLetters)))
        best = score;
    if (scoreOf(sample, noSeparator).numberLetters > best.numberLetters &&
        isSingleColumn(sample, best.separator))
        return ';';
    return best.separator == noSeparator ? ',' : best.separator;
}

char separatorOfHeader(std::string_view table) {
    const std::string_view line = table.substr(0, table.find_first_of("\r\n"));
    return std::ranges::max({',', '\t', ';', '|'}, {},
                            [&](char separator) { return std::ranges::count(line, separator); });
}

} // namespace lloydscope::csv
