#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What the parts of a recipe have in common: names in quotes, numbers, and help with typing errors.
namespace lloydscope::prepare {

std::string_view trimmed(std::string_view text);

/// A number that is all of `text`, in any locale. NaN is none.
template <typename T>
std::optional<T> parseNumber(std::string_view text) {
    if (text.starts_with('+'))
        text.remove_prefix(1);
    T number{};
    const char* begin = std::to_address(text.begin());
    const auto [end, error] = std::from_chars(begin, begin + text.size(), number);
    const bool isNumber = error == std::errc() && end == begin + text.size() && !std::isnan(number);
    return isNumber ? std::optional(number) : std::nullopt;
}

/// A name, a number or a text.
struct Word {
    std::string text;
    bool isQuoted = false;
};

/// Removes a word from the front of `rest`, with the blanks around it. It is either in quotes
/// (", ' or `; doubled, they stand for themselves), or it ends after `bareLength(rest)` characters.
/// Throws Error for a quote that is not closed.
Word takeWord(std::string_view& rest, std::size_t (*bareLength)(std::string_view));

/// A name as takeWord reads it back wherever it stands, in quotes if it needs them.
std::string spellName(std::string_view name);

/// A sentence that offers the `names` most like `wanted`, or else the first few. Empty if there are
/// none.
std::string offerNames(std::string_view wanted, std::span<const std::string> names);

} // namespace lloydscope::prepare
