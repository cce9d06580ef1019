#include "core/sources/text/Encoding.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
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
