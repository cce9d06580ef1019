#include "core/base/Error.h"

#include <algorithm>

namespace lloydscope {
namespace {

constexpr std::string_view hintStart = " ⟦option ";
constexpr std::string_view hintEnd = "⟧";

} // namespace

std::string optionHint(const OptionHint& hint) {
    return std::string(hintStart) + hint.option + ' ' + hint.value + std::string(hintEnd);
}

std::string spellHints(std::string_view message,
                       const std::function<std::string(const OptionHint&)>& spell) {
    std::string spelled;
    for (;;) {
        const std::size_t start = message.find(hintStart);
        const std::size_t end = message.find(hintEnd, start);
        if (end == message.npos)
            return spelled += message;
        const std::string hint(message.substr(0, end).substr(start + hintStart.size()));
        const std::size_t space = std::min(hint.find(' '), hint.size());
        const std::string words =
            spell({hint.substr(0, space), hint.substr(std::min(space + 1, hint.size()))});
        spelled += message.substr(0, start);
        if (!words.empty())
            spelled += " (" + words + ')';
        message.remove_prefix(end + hintEnd.size());
    }
}

std::string withoutHints(std::string_view message) {
    return spellHints(message, [](const OptionHint&) { return std::string(); });
}

} // namespace lloydscope
