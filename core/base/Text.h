#pragma once

#include <cstdint>
#include <format>
#include <span>
#include <string>
#include <string_view>

namespace lloydscope {

std::string formatArguments(std::string_view pattern, std::format_args arguments);

/// std::format, with its machinery compiled once instead of for seconds in each file that calls it.
template <typename... Values>
std::string formatText(std::format_string<Values...> pattern, Values&&... values) {
    return formatArguments(pattern.get(), std::make_format_args(values...));
}

/// Of the ASCII letters, whatever the locale.
std::string lowerCase(std::string_view text);

// Numbers as messages show them, the same in every locale.

/// "1,234,567".
std::string formatCount(std::int64_t count);

/// "1 row", "1,200 rows".
std::string formatCount(std::int64_t count, std::string_view noun);

/// "512 B", "1.2 GB", in powers of 1000.
std::string formatBytes(double bytes);

/// Reads "1000000", "1.5G", "16 MB" or "2GiB". Throws Error, which names `option`, for others.
std::int64_t parseBytes(std::string_view text, std::string_view option);

/// The shortest text that reads back as `value`: "0.1", "1200", "1e+30".
std::string formatNumber(double value);

/// "a", "a and b", "a, b and c"; beyond `most` items, "a, b and 7 more".
std::string formatList(std::span<const std::string> items, std::size_t most = 5);

} // namespace lloydscope
