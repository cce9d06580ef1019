#include "core/io/csv/TextFile.h"

#include "core/data/Error.h"
#include "core/io/Encoding.h"

#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace lloydscope::csv {
namespace {

constexpr const char* changed = "it was changed while it was being read. Open it again.";

} // namespace

TextFile::TextFile(std::string name)
    : m_name(std::move(name)), m_file(std::fopen(m_name.c_str(), "rbe")) {
    if (!m_file)
        refuse(std::generic_category().message(errno) + ".");
    m_stamp = stampNow();
    const std::string mark = bytes(0, 3);
    if (mark == "\xEF\xBB\xBF") {
        m_start = 3;
    } else if (mark.starts_with("\xFF\xFE") || mark.starts_with("\xFE\xFF")) {
        m_start = 2;
        m_utf16 = mark[0] == '\xFF' ? "UTF-16LE" : "UTF-16BE";
    }
}

bool TextFile::looksLikeText() const {
    const auto isControl = [](char letter) {
        return static_cast<unsigned char>(letter) < ' ' && (letter < '\t' || letter > '\r') &&
               letter != '\x1a';
    };
    const std::string head = narrowed(m_start, m_start + (1 << 16));
    return std::ranges::none_of(head, isControl) && !head.starts_with("%PDF");
}

std::string TextFile::bytes(std::int64_t begin, std::int64_t end) const {
    std::string result(std::min(end, size()) - begin, '\0');
    for (std::int64_t done = 0; done < std::ssize(result);) {
        const ssize_t count =
            pread(fileno(m_file.get()), result.data() + done, result.size() - done, begin + done);
        if (count == 0)
            refuse(changed);
        if (count < 0 && errno != EINTR)
            refuse(std::generic_category().message(errno) + ".");
        done += std::max<ssize_t>(count, 0);
    }
    return result;
}

std::string TextFile::narrowed(std::int64_t begin, std::int64_t end) const {
    std::string units = bytes(begin, end);
    if (m_utf16 != nullptr) {
        const std::size_t low = std::string_view(m_utf16).ends_with("LE") ? 0 : 1;
        for (std::size_t at = 0; at < units.size() / 2; ++at)
            units[at] = units[2 * at + 1 - low] == 0 ? units[2 * at + low] : 'x';
        units.resize(units.size() / 2);
    }
    return units;
}

std::string TextFile::text(std::int64_t begin, std::int64_t end) const {
    if (m_utf16 == nullptr)
        return asUtf8(bytes(begin, end));
    std::optional<std::string> decoded = decodeText(bytes(begin, end), m_utf16);
    if (!decoded)
        refuse("its UTF-16 text is damaged or cut short. Save it again as CSV.");
    return std::move(*decoded);
}

FileStamp TextFile::stampNow() const {
    const std::optional<FileStamp> stamp = stampOf(fileno(m_file.get()));
    if (!stamp)
        refuse(std::generic_category().message(errno) + ".");
    return *stamp;
}

void TextFile::requireUnchanged() const {
    if (stampNow() != m_stamp)
        refuse(changed);
}

void TextFile::refuse(const std::string& reason) const {
    throw Error("Cannot read " + m_name + " as a table: " + reason);
}

} // namespace lloydscope::csv
