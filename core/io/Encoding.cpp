#include "core/io/Encoding.h"

#include "core/data/Error.h"

#include <iconv.h>

#include <cstdint>

namespace lloydscope {

std::optional<std::string> decodeText(std::string bytes, const char* encoding) {
    std::string text(3 * bytes.size(), '\0');
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        throw Error(std::string("This system cannot read ") + encoding + ". Save text as UTF-8.");
    char* from = bytes.data();
    char* to = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    if (unread > 0)
        return std::nullopt;
    return text.substr(0, text.size() - room);
}

std::string asUtf8(std::string bytes) {
    unsigned char bits = 0;
    for (const char byte : bytes)
        bits |= static_cast<unsigned char>(byte);
    if (bits < 0x80)
        return bytes;
    // Latin-1 has the five bytes that Windows-1252 lacks.
    for (const char* encoding : {"UTF-8", "WINDOWS-1252", "ISO-8859-1"}) {
        if (std::optional<std::string> text = decodeText(bytes, encoding))
            return std::move(*text);
    }
    return bytes;
}

} // namespace lloydscope
