#include "core/base/Text.h"

#include "core/base/Error.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace lloydscope {

std::string formatArguments(std::string_view pattern, std::format_args arguments) {
    return std::vformat(pattern, arguments);
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        letter = letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    return lower;
}

std::string formatCount(std::int64_t count) {
    std::string text = std::to_string(count);
    const int firstDigit = count < 0 ? 1 : 0;
    for (int position = int(text.size()) - 3; position > firstDigit; position -= 3)
        text.insert(position, 1, ',');
    return text;
}

std::string formatCount(std::int64_t count, std::string_view noun) {
    return formatText("{} {}{}", formatCount(count), noun, count == 1 ? "" : "s");
}

std::string formatBytes(double bytes) {
    constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit)
        bytes /= 1000;
    return formatText("{:.{}f} {}", bytes, unit > 0 && bytes < 9.95 ? 1 : 0, units[unit]);
}

std::int64_t parseBytes(std::string_view text, std::string_view option) {
    double number = -1;
    const char* end = std::to_address(text.end());
    const char* next = std::from_chars(std::to_address(text.begin()), end, number).ptr;
    std::string unit;
    for (; next != end; ++next) {
        if (*next != ' ' || !unit.empty())
            unit += char(std::toupper(static_cast<unsigned char>(*next)));
    }
    if (unit.ends_with('B'))
        unit.pop_back();
    const bool isBinary = unit.size() == 2 && unit[1] == 'I';
    const std::size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(unit[0]) + 1;
    number *= std::pow(isBinary ? 1024 : 1000, power);
    if (unit.size() != (isBinary ? 2 : power > 0 ? 1 : 0) || !(number >= 0 && number < 0x1p53)) {
        throw Error(formatText("The option '{}' takes a number of bytes, such as 500M or 16GiB, "
                               "not '{}'.",
                               option, text));
    }
    return std::int64_t(std::ceil(number));
}

std::string formatNumber(double value) {
    // Whole numbers are counts and IDs, which nobody writes as 1e+06.
    const bool isWhole = std::abs(value) < 1e15 && value == std::floor(value);
    return isWhole ? formatText("{:.0f}", value) : formatText("{}", value);
}

std::string formatList(std::span<const std::string> items, std::size_t most) {
    const std::size_t shown = items.size() > most ? most - 1 : items.size();
    std::string text;
    for (std::size_t index = 0; index < shown; ++index)
        text += (index == 0 ? "" : index + 1 == items.size() ? " and " : ", ") + items[index];
    if (shown < items.size())
        text += " and " + formatCount(std::int64_t(items.size() - shown)) + " more";
    return text;
}

} // namespace lloydscope
