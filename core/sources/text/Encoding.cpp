#include "core/sources/text/Encoding.h"

#include "core/base/Error.h"
#include "core/base/SpillFile.h"
#include "core/base/Text.h"
#include "core/sources/text/Cells.h"

#include <iconv.h>
#include <strings.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

namespace lloydscope {
namespace {

iconv_t openConverter(const std::string& encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw Error("There is no encoding '" + encoding +
                    "'. Name one ⟦option encoding⟧ that iconv knows, such as UTF-8, windows-1252, "
                    "ISO-8859-2, UTF-16LE, Shift_JIS or GBK.");
    }
    return converter;
}

/// Returns false if it has had to spell out bytes.
bool makeUtf8(std::string& text, const std::string& encoding) {
    if (utf8Length(text) == text.size())
        return true;
    Decoder decoder(encoding.empty() ? "UTF-8" : encoding);
    std::string decoded;
    bool isWhole = true;
    for (std::string_view rest = text; !decoder.decode(rest, decoded); rest.remove_prefix(1)) {
        decoded += formatText("\\x{:02X}", unsigned(static_cast<unsigned char>(rest[0])));
        isWhole = false;
    }
    text = std::move(decoded);
    return isWhole;
}

} // namespace

Decoder::Decoder(const std::string& encoding) : m_converter(openConverter(encoding), iconv_close) {}

bool Decoder::decode(std::string_view& bytes, std::string& text, bool areLast) {
    const auto convert = [&](char** from, std::size_t* unread) {
        std::array<char, 4096> buffer;
        char* to = buffer.data();
        std::size_t room = buffer.size();
        const bool fails = iconv(m_converter.get(), from, unread, &to, &room) == std::size_t(-1);
        const int fault = fails ? errno : 0;
        text.append(buffer.data(), to);
        return fault;
    };
    char* from = const_cast<char*>(std::to_address(bytes.begin()));
    std::size_t unread = bytes.size();
    int fault = E2BIG;
    while (fault == E2BIG)
        fault = convert(&from, &unread);
    bytes.remove_prefix(bytes.size() - unread);
    if (areLast) // Some encodings hold a letter back, in case that an accent follows.
        convert(nullptr, nullptr);
    return fault == 0 || (fault == EINVAL && !areLast);
}

std::optional<std::string> decodeText(std::string_view bytes, const std::string& encoding) {
    std::string text;
    return Decoder(encoding).decode(bytes, text) ? std::optional(std::move(text)) : std::nullopt;
}

std::size_t utf8Length(std::string_view bytes) {
    unsigned char bits = 0;
    for (const char byte : bytes)
        bits |= static_cast<unsigned char>(byte);
    if (bits < 0x80)
        return bytes.size();
    std::string text;
    Decoder("UTF-8").decode(bytes, text);
    return text.size();
}

void decodeNames(SourceInfo& info) {
    if (!info.reading.encoding.empty())
        iconv_close(openConverter(info.reading.encoding));
    std::string example;
    const auto decode = [&](std::string& name) {
        if (!makeUtf8(name, info.reading.encoding) && example.empty())
            example = name;
    };
    for (std::string& name : info.columnNames)
        decode(name);
    for (AnnotationInfo& annotation : info.annotations)
        decode(annotation.name);
    for (Axis& axis : info.axes) {
        decode(axis.name);
        decode(axis.unit);
    }
    for (std::string& note : info.notes) {
        // A note may quote the file's bytes, but its hint is UTF-8 already.
        std::string words = note.substr(0, note.find("⟦"));
        const std::size_t length = words.size();
        makeUtf8(words, info.reading.encoding);
        note.replace(0, length, words);
    }
    if (!example.empty()) {
        info.notes.push_back(
            "Names such as '" + example +
            "' have bytes that are no UTF-8. Name their encoding ⟦option encoding⟧.");
    }
}

void decodeTexts(Annotation& values, const std::string& encoding) {
    for (std::string& text : values.categories)
        makeUtf8(text, encoding);
}

} // namespace lloydscope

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
