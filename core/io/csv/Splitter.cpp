#include "core/io/csv/Splitter.h"

namespace lloydscope::csv {
namespace {

/// DOS ends a file with the last of these.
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

std::size_t Record::firstOf(bool (Reading::*is)() const) const {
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
    // A row between the two stands in for their missing values.
    const std::size_t next = m_text.find_first_not_of("\r\n", m_text.find_first_of("\r\n", one));
    const auto middle = m_text.find_first_of("\r\n", next) < other ? cellsAround(next) : Cells();
    const auto read = [&](const Cells& cells, std::size_t at) {
        const bool isGap = readCell(cells[at].raw).kind < Reading::Kind::Text;
        return readCellOrVector((isGap && middle.size() == cells.size() ? middle : cells)[at].raw);
    };
    std::int64_t likeness = 0;
    std::int64_t fractions = 0;
    for (std::size_t index = 0; upper.size() == lower.size() && index < upper.size(); ++index) {
        const Reading above = read(upper, index);
        const Reading below = read(lower, index);
        const int numbers = int(above.isNumber()) + int(below.isNumber());
        likeness += above.isText() || below.isText() ? -numbers : numbers / 2;
        fractions += std::min(above.kind, below.kind) >= Reading::Kind::Point ? 1 : 0;
    }
    // These also stand in prose, mostly before a blank, so it takes more to overrule the quotes:
    // a row between them, a ditto mark, or many numbers.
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
    // Around a cell in the middle, the two halves of one row look alike too.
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
    // Stray quotes in two cells of a line have joined these, if the row is whole without them.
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
