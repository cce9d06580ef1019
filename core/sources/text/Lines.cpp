#include "core/sources/text/Lines.h"

#include <algorithm>

namespace lloydscope::csv {

std::string wholeLines(TextFile& file, std::int64_t begin, std::int64_t bytes, std::int64_t line) {
    for (;; bytes = std::min(2 * bytes, TextFile::mostLineBytes)) {
        std::string text = file.bytes(begin, file.reach(begin + bytes));
        if (std::ssize(text) == bytes)
            text.resize(text.rfind('\n') + 1);
        if (!text.empty() || file.reach(begin + 1) == begin)
            return text;
        if (bytes == TextFile::mostLineBytes)
            file.refuseLongLine(line);
    }
}

std::string_view takeLine(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

std::optional<std::string_view> LineWalk::next() {
    if (m_rest.empty()) {
        // Whoever wants only a header does not wait for megabytes.
        m_text = wholeLines(m_file, m_end, m_line < 100 ? 1 << 14 : 1 << 22, m_line + 1);
        m_rest = m_text;
        m_end += std::ssize(m_text);
    }
    if (m_rest.empty())
        return std::nullopt;
    ++m_line;
    std::string_view line = takeLine(m_rest);
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    return line;
}

} // namespace lloydscope::csv
