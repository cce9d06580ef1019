#include "core/sources/text/Cells.h"

#include <charconv>
#include <cmath>
#include <optional>
#include <string>

namespace lloydscope::csv {
namespace {

using Kind = CellValue::Kind;

const Words spaces{" ", "\t", "\u00a0", "\u202f", "\u2009"};
const Words groupMarks{" ", "\u00a0", "\u202f", "\u2009", "'", "\u2019"};
const Words currencies{"$",      "\u20ac", "\u00a3", "\u00a5", "\u20b9",  "\u20bd",
                       "\u20a9", "\u20ba", "R$",     "US$",    "z\u0142", "K\u010d",
                       " kr",    "CHF ",   " CHF",   " EUR",   " USD"};
const Words minusSigns{"-", "\u2212", "\u2013"};
const Words bounds{"<", ">", "~", "\u2264", "\u2265"};
const Words undetected{"nd", "n.d.", "n.d", "n/d", "bdl", "blq", "bql", "lod", "loq"};
const Words gapWords{
    "na",  "n/a", "n.a.", "n.a",  "nan",    "null",   "none",   "nil",     "missing", "<na>",
    "\\n", "-",   "--",   "---",  "\u2013", "\u2014", "?",      ".",       "..",      "#n/a",
    "#na", "#nv", "#n/d", "#n/b", ":",      "...",    "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan"};

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// Excel's #DIV/0! and its like, in any language, or LibreOffice's Err:502.
bool isFormulaError(std::string_view cell) {
    return (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')) &&
            cell.find_first_of(" abcdefghijklmnopqrstuvwxyz") == cell.npos) ||
           (cell.starts_with("Err:5") && cell.size() == 7);
}

bool dropFront(std::string_view& text, Words words) {
    const auto* at = std::ranges::find_if(words, [&](auto word) { return text.starts_with(word); });
    text.remove_prefix(at == words.end() ? 0 : at->size());
    return at != words.end();
}

bool dropBack(std::string_view& text, Words words) {
    const auto* at = std::ranges::find_if(words, [&](auto word) { return text.ends_with(word); });
    text.remove_suffix(at == words.end() ? 0 : at->size());
    return at != words.end();
}

void trim(std::string_view& text) {
    while (dropFront(text, spaces) || dropBack(text, spaces)) {
    }
}

std::string_view takeDigits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
    text.remove_prefix(digits.size());
    return digits;
}

/// A number without a sign, times 10 to the power of `exponent`.
std::optional<double> parse(std::string_view text, Mark mark, int exponent) {
    const std::string_view decimalMark = mark == Mark::Point ? "." : ",";
    const std::string_view thousandsMark = mark == Mark::Point ? "," : ".";
    std::string plain(takeDigits(text));
    if (!plain.empty() && plain.size() <= 3 && plain[0] != '0') {
        std::size_t group = 3;
        while (dropFront(text, {thousandsMark}) || dropFront(text, groupMarks)) {
            const std::string_view digits = takeDigits(text);
            group = digits.size();
            if (group != 3 && (group != 2 || !text.starts_with(',') || mark != Mark::Point))
                return std::nullopt; // India has groups of two before the last.
            plain += digits;
        }
        if (plain.size() > 3 && text.find_first_of("eE") != text.npos)
            return std::nullopt;
    }
    if (dropFront(text, {decimalMark}))
        plain.append(".").append(takeDigits(text));
    // Fortran writes D, and then always with a sign.
    if (dropFront(text, {"e", "E", "D+", "d+"}) ||
        ((text.starts_with("D-") || text.starts_with("d-")) && dropFront(text, {"D", "d"}))) {
        const bool isNegative = dropFront(text, minusSigns);
        if (!isNegative)
            dropFront(text, {"+"});
        const std::string_view digits = takeDigits(text);
        int power = 0;
        if (digits.empty() || digits.size() > 4)
            return std::nullopt;
        std::from_chars(digits.data(), digits.data() + digits.size(), power);
        exponent += isNegative ? -power : power;
    }
    if (!text.empty())
        return std::nullopt;
    if (exponent != 0)
        plain.append("e").append(std::to_string(exponent));
    double value = 0;
    const std::errc error = std::from_chars(plain.data(), plain.data() + plain.size(), value).ec;
    if (error == std::errc::result_out_of_range)
        return exponent < 0 ? 0 : std::numeric_limits<double>::infinity();
    return error == std::errc() ? std::optional(value) : std::nullopt;
}

CellValue readFormatted(std::string_view text) {
    // East Asian keyboards type digits and signs in full width.
    if (const std::size_t at = text.find("\xEF\xBC");
        at < 100 && at + 2 < text.size() && text.size() < 100)
        return readFormatted(std::string(text).replace(at, 3, 1, char((text[at + 2] & 63) + 32)));
    trim(text);
    if (text.empty() || isAnyOf(text, gapWords) || isFormulaError(text))
        return {};
    if (isAnyOf(text, undetected) || text.find_first_not_of('*') == text.npos ||
        (text.size() <= 12 && !text.ends_with('>') && dropFront(text, bounds)))
        return {Kind::Odd};
    // The accounting format has a dash for 0, and its currency outside the brackets.
    if (std::string_view amount = text;
        dropFront(amount, currencies) || dropBack(amount, currencies)) {
        trim(amount);
        if (amount == "-")
            return {Kind::Unmarked, 0};
        if (amount.starts_with('('))
            text = amount;
    }
    if (!hasDigit(text))
        return {Kind::Text};
    bool isNegative = false;
    if (text.starts_with('(') && text.ends_with(')')) {
        text = text.substr(1, text.size() - 2);
        isNegative = true;
    }
    const auto takeSign = [&] {
        if (!isNegative && !dropFront(text, {"+"}))
            isNegative = dropFront(text, minusSigns);
    };
    takeSign();
    isNegative = isNegative || dropBack(text, {"-"}); // As ledgers write it.
    const bool isPercentage = dropBack(text, {"%"});
    if (!isPercentage && !dropBack(text, currencies) && dropFront(text, currencies)) {
        trim(text);
        takeSign();
    }
    trim(text);
    const double sign = isNegative ? -1 : 1;
    const std::optional<double> point = parse(text, Mark::Point, isPercentage ? -2 : 0);
    const std::optional<double> comma = parse(text, Mark::Comma, isPercentage ? -2 : 0);
    if (point && comma)
        return {*point == *comma ? Kind::Unmarked : Kind::Ambiguous, sign * *point, sign * *comma};
    if (point)
        return {Kind::Point, sign * *point};
    return comma ? CellValue{Kind::Comma, sign * *comma} : CellValue{Kind::Text};
}

/// DOS ends a file with \x1a.
bool isBlank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\x1a';
}

bool isLineEnd(char letter) {
    return letter == '\n' || letter == '\r';
}

std::string_view withoutTrailingBlanks(std::string_view text) {
    while (!text.empty() && isBlank(text.back()))
        text.remove_suffix(1);
    return text;
}

} // namespace

CellValue readCell(std::string_view cell) {
    double value = 0;
    const auto [stop, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error != std::errc() || stop != cell.data() + cell.size())
        return readFormatted(cell);
    if (std::isnan(value))
        return {};
    std::string_view rest = cell.substr(cell[0] == '-' ? 1 : 0);
    const std::string_view whole = takeDigits(rest);
    if (rest.empty())
        return {Kind::Integer, value};
    if (rest[0] != '.')
        return {Kind::Unmarked, value};
    if (rest.size() == 4 && !whole.empty() && whole.size() <= 3 && whole[0] != '0' &&
        isDigit(rest[1]) && isDigit(rest[2]))
        return {Kind::Ambiguous, value, std::round(value * 1000)};
    return {Kind::Point, value};
}

CellValue readCellOrVector(std::string_view cell) {
    const CellValue parsed = readCell(cell);
    const std::size_t length = parsed.isText() ? readVector(cell).values.size() : 0;
    return length > 1 ? CellValue{Kind::Vector, double(length)} : parsed;
}

CellVector readVector(std::string_view cell) {
    CellVector vector;
    if (dropFront(cell, {"array(", "np.array(", "tensor(", "DenseVector("}))
        cell = cell.substr(0, cell.rfind(']') + 1); // The type may follow.
    dropFront(cell, {"c", "Float32", "Float64", "WrappedArray"});
    const std::string_view close = cell.starts_with('[') ? "]" : cell.starts_with('(') ? ")" : "}";
    const bool isBare = !dropFront(cell, {"[", "(", "{"});
    vector.isElided = !isBare && !dropBack(cell, {close});
    constexpr std::string_view delimiters = " \t\r\n,;|[]\"'";
    std::optional<bool> hasCommas;
    for (std::size_t start = cell.find_first_not_of(delimiters); start != cell.npos;) {
        const std::size_t end = std::min(cell.find_first_of(delimiters, start), cell.size());
        std::string_view item = cell.substr(start, end - start);
        start = cell.find_first_not_of(delimiters, end);
        if (item.starts_with("np.") && dropBack(item, {")"}))
            item.remove_prefix(item.find('(') + 1);
        vector.isElided |= dropBack(item, {"...", "\u2026"});
        const CellValue parsed = readCell(item);
        // Commas between only some of the items are decimal marks.
        const bool isComma = cell.substr(end, start - end).find(',') != cell.npos;
        if (parsed.isText() || (start != cell.npos && hasCommas.value_or(isComma) != isComma))
            return {};
        hasCommas = isComma;
        vector.values.push_back(parsed.withPoint);
    }
    return vector.values.size() < (isBare ? 8 : vector.isElided ? 3 : 1) ? CellVector() : vector;
}

bool hasDigit(std::string_view cell) {
    return std::ranges::any_of(cell, isDigit);
}

bool isAnyOf(std::string_view cell, Words words) {
    const auto isSame = [](char letter, char lower) {
        return (letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter) == lower;
    };
    return std::ranges::any_of(words,
                               [&](auto word) { return std::ranges::equal(cell, word, isSame); });
}

bool isMonotonic(const std::vector<double>& values) {
    return values.size() > 1 &&
           (std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
            std::ranges::adjacent_find(values, std::less_equal()) == values.end());
}

bool isCounting(const std::vector<double>& values) {
    const auto skips = [](double left, double right) { return right != left + 1; };
    return std::ranges::adjacent_find(values, skips) == values.end() &&
           (values[0] == 0 || values[0] == 1 || (values[0] >= 1900 && values.back() <= 2100));
}

std::string Cell::unquoted() const {
    if (!isQuoted || raw.find('"') == raw.npos)
        return std::string(raw);
    std::string result;
    for (std::size_t at = 0; at < raw.size(); at += raw[at] == '"' ? 2 : 1)
        result += raw[at];
    return result;
}

std::string Cell::text() const {
    std::string result = unquoted();
    const std::size_t start = result.starts_with('\'') ? result.find_first_not_of("' \t\r\n") : 0;
    if (start > 0 && result.find_first_of("=+-@") == start && start != result.npos)
        result.erase(0, 1);
    return result;
}

std::size_t Record::extent() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].raw.empty())
        --count;
    return count;
}

std::size_t Record::firstOf(bool (CellValue::*is)() const) const {
    const auto reads = [&](Cell cell) { return (readCellOrVector(cell.raw).*is)(); };
    return std::ranges::find_if(cells, reads) - cells.begin();
}

void Splitter::skipToEndOfCell() {
    const char other = m_separator == blanks ? '\t' : m_separator;
    std::size_t at = m_at;
    while (at < m_text.size() && m_text[at] != m_separator && m_text[at] != other &&
           !isLineEnd(m_text[at]))
        ++at;
    m_at = at;
}

/// Whether the lines around two places have as many cells, with numbers in the same ones.
bool Splitter::areRowsAlike(std::size_t one, std::size_t other) const {
    using Cells = std::vector<Cell>;
    const auto cellsAround = [&](std::size_t at) {
        const std::string_view upToEnd = m_text.substr(0, m_text.find_first_of("\r\n", at));
        Record line;
        Splitter(upToEnd.substr(upToEnd.find_last_of("\r\n") + 1), m_separator).next(line);
        return line.cells;
    };
    const Cells upper = cellsAround(one);
    const Cells lower = cellsAround(other);
    // Where one of the two lines has a gap, the cell of a line between them is judged in its place.
    const std::size_t next = m_text.find_first_not_of("\r\n", m_text.find_first_of("\r\n", one));
    const auto middle = m_text.find_first_of("\r\n", next) < other ? cellsAround(next) : Cells();
    const auto read = [&](const Cells& cells, std::size_t at) {
        const bool isGap = readCell(cells[at].raw).kind < CellValue::Kind::Text;
        return readCellOrVector((isGap && middle.size() == cells.size() ? middle : cells)[at].raw);
    };
    std::int64_t likeness = 0;
    std::int64_t fractions = 0;
    for (std::size_t index = 0; upper.size() == lower.size() && index < upper.size(); ++index) {
        const CellValue above = read(upper, index);
        const CellValue below = read(lower, index);
        const int numbers = int(above.isNumber()) + int(below.isNumber());
        likeness += above.isText() || below.isText() ? -numbers : numbers / 2;
        fractions += std::min(above.kind, below.kind) >= CellValue::Kind::Point ? 1 : 0;
    }
    // Commas and semicolons also stand in prose, mostly before a blank, so it takes more to
    // overrule the quotes: a row between the two lines, a ditto mark, or many numbers.
    const bool isProse = m_separator == ',' || m_separator == ';';
    const std::string_view inside = m_text.substr(one + 1, other - one);
    return likeness > 0 &&
           (!isProse || (inside.find(std::string{m_separator, ' '}) == inside.npos &&
                         (middle.size() == upper.size() || inside[0] == m_separator ||
                          likeness + fractions > 2)));
}

std::optional<Cell> Splitter::quotedCell(Record& record) {
    const std::size_t start = m_at;
    std::size_t close = m_text.find('"', start + 1);
    while (close != m_text.npos && m_text.substr(close).starts_with("\"\""))
        close = m_text.find('"', close + 2);
    record.hasOpenQuote |= close == m_text.npos;
    if (close == m_text.npos)
        return std::nullopt;
    const std::string_view inside = m_text.substr(start + 1, close - start - 1);
    const std::int64_t lines = countLineEnds(inside);
    m_at = close + 1;
    skipToEndOfCell();
    const std::string_view whole = withoutTrailingBlanks(m_text.substr(start, m_at - start));
    const bool isClosed = whole.size() == inside.size() + 2;
    const auto isVector = [&] {
        return inside.find('[') < 16 && readCellOrVector(inside).isNumber();
    };
    // A line break in a middle cell cuts one row into halves that may look alike too. Together they
    // have the table's width.
    const auto completesRow = [&] {
        const auto cellsIn = [&](std::size_t first) {
            const std::string_view rest = m_text.substr(first);
            return 1 + std::size_t(std::ranges::count(rest.substr(0, rest.find_first_of("\r\n")),
                                                      m_separator));
        };
        const std::size_t width = m_width > 0 ? m_width : m_lastWidth;
        return record.cells.size() + cellsIn(m_at) == width &&
               record.cells.size() + cellsIn(start) < width;
    };
    if (lines > 0 &&
        (!isClosed || (areRowsAlike(start, close) && !isVector() && !completesRow()))) {
        m_at = start;
        return std::nullopt;
    }
    m_line += lines;
    return isClosed ? Cell{inside, true} : Cell{whole};
}

void Splitter::split(Record& record, bool heedsQuotes) {
    record.cells.clear();
    const auto isAtEnd = [&] { return m_at == m_text.size() || isLineEnd(m_text[m_at]); };
    for (;; ++m_at) {
        while (!isAtEnd() && isBlank(m_text[m_at]) &&
               (m_text[m_at] != m_separator || m_separator == blanks))
            ++m_at;
        if (m_separator == blanks && isAtEnd())
            return;
        const std::size_t start = m_at;
        const char first = start < m_text.size() ? m_text[start] : '\n';
        if (const auto cell = first == '"' && heedsQuotes ? quotedCell(record) : std::nullopt) {
            record.cells.push_back(*cell);
        } else {
            // A vector's brackets hold it together, as quotes would.
            const std::size_t end =
                first == '[' ? m_text.find_first_of("[]\r\n", start + 1) : m_text.npos;
            if (end != m_text.npos && m_text[end] == ']' &&
                !readVector(m_text.substr(start, end + 1 - start)).values.empty())
                m_at = end;
            skipToEndOfCell();
            record.cells.push_back({withoutTrailingBlanks({m_text.data() + start, m_at - start})});
        }
        if (isAtEnd())
            return;
    }
}

bool Splitter::next(Record& record) {
    if (m_at >= m_text.size())
        return false;
    record.line = m_line;
    record.hasOpenQuote = false;
    const std::size_t begin = m_at;
    split(record, true);
    record.raw = m_text.substr(begin, m_at - begin);
    // If a short row is whole once its quotes are ignored, two stray quotes had joined its cells.
    if (Record plain; record.cells.size() < m_width && record.line == m_line) {
        Splitter(record.raw, m_separator).split(plain, false);
        if (plain.cells.size() == m_width)
            record.cells = plain.cells;
    }
    m_lastWidth = record.cells.size();
    // Python on Windows doubles the CR, and means no empty line by it.
    const bool isDoubled = m_text.substr(m_at).starts_with("\r\r\n");
    if (m_at < m_text.size())
        m_at += isDoubled ? 3 : m_text.substr(m_at).starts_with("\r\n") ? 2 : 1;
    m_line += isDoubled ? 2 : 1;
    return true;
}

std::int64_t countLineEnds(std::string_view text) {
    if (text.empty())
        return 0;
    std::uint32_t count = isLineEnd(text.back()) ? 1 : 0;
    for (std::size_t at = 0; at + 1 < text.size(); ++at)
        count += int(text[at] == '\n') | (int(text[at] == '\r') & int(text[at + 1] != '\n'));
    return count;
}

std::string excerpt(std::string_view text) {
    std::size_t length = std::min({text.size(), std::size_t(40), text.find_first_of("\r\n")});
    while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80)
        --length;
    std::string start(text.substr(0, length));
    std::ranges::replace_if(
        start, [](char letter) { return letter != '\t' && (letter & ~0x1F) == 0; }, '?');
    return "'" + start + (length < text.size() ? "...'" : "'");
}

} // namespace lloydscope::csv
