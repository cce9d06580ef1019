#include "core/io/csv/Splitter.h"

#include <algorithm>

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

std::string Cell::text() const {
    std::string result;
    if (!isQuoted || raw.find('"') == raw.npos) {
        result = raw;
    } else {
        for (std::size_t at = 0; at < raw.size(); at += raw[at] == '"' ? 2 : 1)
            result += raw[at];
    }
    if (result.starts_with('\'')) {
        const std::size_t start = result.find_first_not_of("' \t\r\n");
        if (start != result.npos && std::string_view("=+-@").find(result[start]) != result.npos)
            result.erase(0, 1);
    }
    return result;
}

std::size_t Record::extent() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].raw.empty())
        --count;
    return count;
}

void Splitter::skipBlanks() {
    while (m_at < m_text.size() && isBlank(m_text[m_at]) &&
           (m_text[m_at] != m_separator || m_separator == blanks))
        ++m_at;
}

void Splitter::skipToEndOfCell() {
    const char other = m_separator == blanks ? '\t' : m_separator;
    std::size_t at = m_at;
    while (at < m_text.size() && m_text[at] != m_separator && m_text[at] != other &&
           !isLineEnd(m_text[at]))
        ++at;
    m_at = at;
}

Cell Splitter::quotedCell(Record& record) {
    const std::size_t start = m_at;
    std::size_t close = m_text.find('"', start + 1);
    while (close != m_text.npos && m_text.substr(close).starts_with("\"\""))
        close = m_text.find('"', close + 2);
    if (close == m_text.npos) {
        record.hasOpenQuote = true;
        m_at = m_text.size();
        return {m_text.substr(start)};
    }
    const std::string_view inside = m_text.substr(start + 1, close - start - 1);
    const std::int64_t lines = countLineEnds(inside);
    m_line += lines;
    m_at = close + 1;
    skipToEndOfCell();
    const std::string_view whole = withoutTrailingBlanks(m_text.substr(start, m_at - start));
    if (whole.size() == inside.size() + 2)
        return {inside, true};
    record.hasOpenQuote |= lines > 0; // It ran on to the quote that opens another cell.
    return {whole};
}

bool Splitter::next(Record& record) {
    if (m_at >= m_text.size())
        return false;
    record.cells.clear();
    record.line = m_line;
    record.hasOpenQuote = false;
    const std::size_t begin = m_at;
    const auto isAtEnd = [&] { return m_at == m_text.size() || isLineEnd(m_text[m_at]); };
    for (;; ++m_at) {
        skipBlanks();
        if (m_separator == blanks && isAtEnd())
            break;
        if (m_at < m_text.size() && m_text[m_at] == '"') {
            record.cells.push_back(quotedCell(record));
        } else {
            const std::size_t start = m_at;
            skipToEndOfCell();
            record.cells.push_back({withoutTrailingBlanks({m_text.data() + start, m_at - start})});
        }
        if (isAtEnd())
            break;
    }
    record.raw = m_text.substr(begin, m_at - begin);
    if (m_at < m_text.size())
        m_at += m_text.substr(m_at).starts_with("\r\n") ? 2 : 1;
    ++m_line;
    return true;
}

std::size_t wholeRecords(std::string_view text, char separator) {
    if (text.ends_with('\r')) // An LF may follow.
        text.remove_suffix(1);
    if (text.find('"') == text.npos)
        return text.find_last_of("\r\n") + 1;
    Splitter splitter(text, separator);
    std::size_t whole = 0;
    for (Record record; splitter.next(record) && splitter.offset() < text.size();)
        whole = splitter.offset();
    return whole;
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
