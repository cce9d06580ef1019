#include "core/sources/text/TextFile.h"

#include "core/base/SpillFile.h"
#include "core/sources/text/Cells.h"

#include <strings.h>
#include <unistd.h>

#include <cerrno>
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
    if (std::unique_ptr<Unpacker> unpacker = openUnpacker(m_name))
        m_unpacked = std::make_unique<Unpacked>(std::move(unpacker));
    const std::string head = stored(0, reachStored(4));
    for (const auto& [mark, meaning] : byteOrderMarks) {
        if (head.starts_with(mark) && !std::exchange(m_hasMark, true))
            m_encoding = meaning;
    }
    if (strcasecmp(m_encoding.c_str(), "UTF-8") != 0) {
        m_decoder.emplace(m_encoding);
        m_copy.reset(fdopen(openNamelessFile(), "w+"));
    }
    m_start = bytes(0, reach(3)) == byteOrderMarks[0].first ? 3 : 0;
}

std::int64_t TextFile::reach(std::int64_t end) {
    if (!m_decoder)
        return reachStored(end);
    Decoder& decoder = *m_decoder;
    while (m_length < end && reachStored(m_decoded + 1) > m_decoded) {
        const std::int64_t stop = reachStored(m_decoded + decodedAtOnce);
        const std::string undecoded = stored(m_decoded, stop);
        std::string_view rest = undecoded;
        std::string more;
        const bool isText = decoder.decode(rest, more, reachStored(stop + 1) == stop);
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

double TextFile::shareBefore(std::int64_t end) const {
    const double storedEnd = double(end) * (m_decoder ? double(m_decoded) / double(m_length) : 1);
    return storedEnd / (m_unpacked ? m_unpacked->likelyLength() : double(m_stamp.size));
}

std::int64_t TextFile::reachStored(std::int64_t end) {
    return m_unpacked ? m_unpacked->reach(end) : std::min(end, m_stamp.size);
}

std::string TextFile::stored(std::int64_t begin, std::int64_t end) const {
    if (!m_unpacked)
        return read(m_file, begin, end);
    std::string result(end - begin, '\0');
    m_unpacked->read(begin, std::as_writable_bytes(std::span(result)));
    return result;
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
        refuse("{}. Its byte-order mark names that, and outweighs the encoding given ⟦option "
               "encoding⟧. Mend the line.",
               cause);
    throw EncodingError("Cannot read " + m_name + ": it is not an HDF5 file, and " + cause +
                        ". If it is a table, name its encoding ⟦option encoding windows-1252⟧, "
                        "which may also be UTF-16LE, or save it as UTF-8.");
}

} // namespace lloydscope::csv
