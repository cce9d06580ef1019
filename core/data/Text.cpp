#include "core/data/Text.h"

#include <array>
#include <format>

namespace lloydscope {

std::string formatCount(std::int64_t count) {
    std::string text = std::to_string(count);
    const int firstDigit = count < 0 ? 1 : 0;
    for (int position = int(text.size()) - 3; position > firstDigit; position -= 3)
        text.insert(position, 1, ',');
    return text;
}

std::string formatCount(std::int64_t count, std::string_view noun) {
    return std::format("{} {}{}", formatCount(count), noun, count == 1 ? "" : "s");
}

std::string formatBytes(double bytes) {
    constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit)
        bytes /= 1000;
    return std::format("{:.{}f} {}", bytes, unit > 0 && bytes < 9.95 ? 1 : 0, units[unit]);
}

} // namespace lloydscope
