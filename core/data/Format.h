#pragma once

#include <format>
#include <string>

namespace lloydscope {

std::string formatArguments(std::string_view pattern, std::format_args arguments);

/// std::format, with its machinery compiled once instead of for seconds in each file that calls it.
template <typename... Values>
std::string formatText(std::format_string<Values...> pattern, Values&&... values) {
    return formatArguments(pattern.get(), std::make_format_args(values...));
}

} // namespace lloydscope
