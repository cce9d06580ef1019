#pragma once

#include <optional>
#include <string>

namespace lloydscope {

/// UTF-8 from an encoding that iconv knows; none if the bytes are not in it.
std::optional<std::string> decodeText(std::string bytes, const char* encoding);

/// For bytes whose file names no encoding: what is not UTF-8 is Windows-1252.
std::string asUtf8(std::string bytes);

} // namespace lloydscope
