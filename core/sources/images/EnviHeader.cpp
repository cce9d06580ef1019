#include "core/sources/images/EnviHeader.h"

#include "core/base/Text.h"
#include "core/sources/FileFormat.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace lloydscope::image {
namespace {

std::string withoutBlanks(std::string text) {
    constexpr const char* blanks = " \t\r\n";
    text.erase(text.find_last_not_of(blanks) + 1);
    return text.erase(0, text.find_first_not_of(blanks));
}

} // namespace

bool EnviHeader::recognises(const std::string& file) {
    // Opening a pipe would wait for its writer.
    if (std::error_code absent; !std::filesystem::is_regular_file(file, absent))
        return false;
    std::string head = headOf(file, 64);
    if (head.starts_with("\xEF\xBB\xBF"))
        head.erase(0, 3);
    return withoutBlanks(head.substr(0, head.find('\n'))) == "ENVI";
}

EnviHeader::EnviHeader(const std::string& file) {
    std::ifstream stream(file, std::ios::binary);
    for (std::string line; std::getline(stream, line);) {
        const std::size_t sign = line.find('=');
        if (sign == line.npos || withoutBlanks(line).starts_with(';'))
            continue;
        const std::string key = lowerCase(withoutBlanks(line.substr(0, sign)));
        std::string value = withoutBlanks(line.substr(sign + 1));
        if (value.starts_with('{')) {
            for (line = value; line.find('}') == line.npos;) {
                if (!std::getline(stream, line))
                    throw Failure("its header is cut short within '" + key + "'");
                if (withoutBlanks(line).starts_with(';'))
                    line.clear();
                value += ' ' + line;
            }
            value = withoutBlanks(value.substr(1, value.rfind('}') - 1));
        }
        m_values[key] = std::move(value);
    }
}

std::string EnviHeader::word(const std::string& key) const {
    const auto found = m_values.find(key);
    return found == m_values.end() ? "" : lowerCase(found->second);
}

std::vector<std::string> EnviHeader::texts(const std::string& key) const {
    const auto found = m_values.find(key);
    std::istringstream list(found == m_values.end() ? "" : found->second);
    std::vector<std::string> items;
    for (std::string item; std::getline(list, item, ',');)
        items.push_back(withoutBlanks(item));
    return items;
}

std::vector<double> EnviHeader::numbers(const std::string& key) const {
    std::vector<double> values;
    for (const std::string& item : texts(key)) {
        const char* end = item.data() + item.size();
        const auto [stop, error] =
            std::from_chars(item.data() + int(item.starts_with('+')), end, values.emplace_back());
        if (error != std::errc() || stop != end)
            return {};
    }
    return values;
}

std::int64_t EnviHeader::count(const std::string& key, std::optional<std::int64_t> fallback) const {
    if (word(key).empty()) {
        if (!fallback)
            throw Failure("its header lacks '" + key + "'");
        return *fallback;
    }
    const std::vector<double> values = numbers(key);
    if (values.size() != 1 || !(values[0] >= 0 && values[0] < 0x1p53) ||
        values[0] != std::floor(values[0]))
        throw Failure("its header has no whole number for '" + key + "'");
    return std::int64_t(values[0]);
}

} // namespace lloydscope::image
