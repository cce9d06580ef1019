#pragma once

#include "core/matrix/Annotation.h"
#include "core/matrix/SourceInfo.h"

#include <memory>

namespace lloydscope {

/// Turns the bytes of an encoding into UTF-8 with iconv. For one thread at a time.
class Decoder {
public:
    /// Throws Error for a name that iconv does not know.
    explicit Decoder(const std::string& encoding);

    /// Moves what it can from the front of `bytes` to the end of `text`, and returns false if it
    /// stops at bytes that are not in the encoding. Unless these are the last bytes, a letter that
    /// they cut off is no fault, and stays in them.
    bool decode(std::string_view& bytes, std::string& text, bool areLast = true);

private:
    std::unique_ptr<void, int (*)(void*)> m_converter;
};

/// None if the bytes are not in that encoding.
std::optional<std::string> decodeText(std::string_view bytes, const std::string& encoding);

/// How many of the first bytes are UTF-8.
std::size_t utf8Length(std::string_view bytes);

// Layouts of binary files hand on names and texts as they are stored. Those that are not UTF-8 are
// decoded here, with the encoding that the user has named. Failing that, a byte shows as \xE9: one
// text that nobody needs must not keep a matrix from being read.

/// Adds a note if a name has such bytes. Throws Error for an unknown encoding.
void decodeNames(SourceInfo& info);
void decodeTexts(Annotation& values, const std::string& encoding);

} // namespace lloydscope
