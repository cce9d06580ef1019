#include "core/prepare/Spelling.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/Matching.h"

#include <algorithm>
#include <numeric>

namespace lloydscope::prepare {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view quotes = "\"'`";

std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> costs(to.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = costs[0]++;
        for (std::size_t index = 0; index < to.size(); ++index) {
            const std::size_t replaced = diagonal + std::size_t(letter != to[index]);
            diagonal = costs[index + 1];
            costs[index + 1] = std::min({replaced, diagonal + 1, costs[index] + 1});
        }
    }
    return costs.back();
}

std::string enclosed(std::string_view text, char quote, std::string_view escapedQuote) {
    std::string result(1, quote);
    for (const char& letter : text)
        result += letter == quote ? escapedQuote : std::string_view(&letter, 1);
    return result + quote;
}

} // namespace

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

Word takeWord(std::string_view& rest, std::size_t (*bareLength)(std::string_view)) {
    rest = trimmed(rest);
    Word word;
    word.isQuoted = rest.find_first_of(quotes) == 0;
    std::size_t end = 0;
    if (word.isQuoted) {
        const char quote = rest.front();
        while (end < rest.size() && rest[end] == quote) {
            const std::size_t close = rest.find(quote, end + 1);
            if (close == std::string_view::npos)
                throw Error("The quote that opens " + std::string(rest) + " is not closed.");
            const std::size_t begin = std::max<std::size_t>(end, 1);
            word.text += rest.substr(begin, close - begin);
            end = close + 1;
        }
    } else {
        end = std::min(rest.size(), bareLength(rest));
        word.text = trimmed(rest.substr(0, end));
    }
    rest = trimmed(rest.substr(end));
    return word;
}

std::string spellName(std::string_view name) {
    const bool isPlain = !name.empty() && trimmed(name) == name &&
                         name.find_first_of(",:!#<>=\"'`") == std::string_view::npos;
    return isPlain ? std::string(name) : enclosed(name, '"', "\"\"");
}

std::string offerNames(std::string_view wanted, std::span<const std::string> names) {
    constexpr std::size_t longest = 64;
    const std::string key = lowerCase(wanted.substr(0, longest));
    std::vector<std::pair<std::size_t, std::size_t>> near;
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string name = lowerCase(std::string_view(names[index]).substr(0, longest));
        const std::size_t distance = editDistance(key, name);
        if (distance <= (key.size() + 2) / 3 || (key.size() > 1 && name.find(key) != name.npos))
            near.emplace_back(distance, index);
    }
    std::ranges::sort(near);
    std::string offer;
    for (const auto& entry : std::span(near).first(std::min<std::size_t>(3, near.size())))
        offer += (offer.empty() ? "Did you mean '" : " or '") + names[entry.second] + "'";
    if (!offer.empty())
        return offer + '?';
    return names.empty() ? "" : std::string(choicesLead) + formatList(names, 12) + '.';
}

} // namespace lloydscope::prepare
