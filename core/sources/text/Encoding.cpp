#include "core/io/csv/TextFile.h"

#include "core/data/Text.h"
#include "core/io/csv/Splitter.h"
#include "core/kmeans/SpillFile.h"

#include <strings.h>
#include <unistd.h>

#include <system_error>
#include <utility>

namespace lloydscope::csv {
namespace {

using namespace std::string_view_literals;

constexpr const char* changed = "it was changed while it was being read. Open it again.";
constexpr std::int64_t decodedAtOnce = 1 << 18;
constexpr std::pair<std::string_view, const char*> byteOrderMarks[] = {
    {"\xEF\xBB\xBF", "UTF-8"},
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"}};

} // namespace

TextFile::TextFile(std::string name, std::string encoding)
    : m_name(std::move(name)),
      m_encoding(encoding.empty() ? "UTF-8" : std::move(encoding)),
      m_file(std::fopen(m_name.c_str(), "rbe"), std::fclose),
      m_copy(nullptr, std::fclose) {
    const std::optional<FileStamp> stamp = m_file ? stampOf(fileno(m_file.get())) : std::nullopt;
    if (!stamp)
        refuse("{}.", std::generic_category().message(errno));
    m_stamp = *stamp;
    const std::string head = read(m_file, 0, std::min<std::int64_t>(4, m_stamp.size));
    for (const auto& [mark, meaning] : byteOrderMarks) {
        if (head.starts_with(mark) && !std::exchange(m_hasMark, true))
            m_encoding = meaning;
    }
    if (strcasecmp(m_encoding.c_str(), "UTF-8") == 0) {
        m_decoded = m_length = m_stamp.size;
    } else {
        m_decoder.emplace(m_encoding);
        m_copy.reset(fdopen(openNamelessFile(), "w+"));
    }
    m_start = bytes(0, reach(3)) == byteOrderMarks[0].first ? 3 : 0;
}

std::int64_t TextFile::reach(std::int64_t end) {
    while (m_decoder && m_length < end && m_decoded < m_stamp.size) {
        const std::int64_t stop = std::min(m_decoded + decodedAtOnce, m_stamp.size);
        const std::string stored = read(m_file, m_decoded, stop);
        std::string_view rest = stored;
        std::string more;
        const bool isText = m_decoder->decode(rest, more, stop == m_stamp.size);
        if (!m_copy || std::fwrite(more.data(), 1, more.size(), m_copy.get()) < more.size() ||
            std::fflush(m_copy.get()) != 0)
            refuse("its text finds no room in a temporary file. Set TMPDIR to another folder.");
        m_decoded = stop - std::ssize(rest);
        m_length += std::ssize(more);
        if (!isText)
            refuseEncoding(m_length);
    }
    return std::min(end, m_length);
}

std::string TextFile::read(const File& file, std::int64_t begin, std::int64_t end) const {
    std::string result(end - begin, '\0');
    for (std::int64_t done = 0; done < std::ssize(result);) {
        const ssize_t count =
            pread(fileno(file.get()), result.data() + done, result.size() - done, begin + done);
        if (count == 0)
            refuse(changed);
        if (count < 0 && errno != EINTR)
            refuse("{}.", std::generic_category().message(errno));
        done += std::max<ssize_t>(count, 0);
    }
    return result;
}

std::string TextFile::text(std::int64_t begin, std::int64_t end) const {
    std::string result = bytes(begin, end);
    if (const std::size_t good = utf8Length(result); good < result.size())
        refuseEncoding(begin + std::int64_t(good));
    return result;
}

void TextFile::requireUnchanged() const {
    if (stampOf(fileno(m_file.get())) != m_stamp)
        refuse(changed);
}

void TextFile::refuseWithoutNumbers() const {
    refuse("it is not an HDF5 file, and as text it has no column of numbers. Save it as CSV, with "
           "one number in a cell and without units.");
}

void TextFile::refuseLongLine(std::int64_t line) const {
    refuse("line {} is longer than {}. Save so wide a matrix as HDF5 or .npy.", formatCount(line),
           formatBytes(mostLineBytes));
}

void TextFile::refuseEncoding(std::int64_t at) const {
    std::int64_t line = 1;
    for (std::int64_t begin = 0; begin < at; begin += decodedAtOnce) {
        const std::string part = bytes(begin, std::min(begin + decodedAtOnce + 1, at));
        line +=
            countLineEnds(part) - countLineEnds(part.substr(std::min(decodedAtOnce, at - begin)));
    }
    const std::string cause = "line " + formatCount(line) + " is not text in " + m_encoding;
    if (m_hasMark)
        refuse("{}. Its byte-order mark names that, and outweighs --encoding. Mend the line.",
               cause);
    throw EncodingError("Cannot read " + m_name + ": it is not an HDF5 file, and " + cause +
                        ". If it is a table, name its encoding, as in --encoding windows-1252 or "
                        "--encoding UTF-16LE, or save it as UTF-8.");
}

} // namespace lloydscope::csv
