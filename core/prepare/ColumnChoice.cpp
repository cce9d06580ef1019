#include "core/prepare/Selection.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/prepare/Spelling.h"

#include <fnmatch.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <unordered_map>

namespace lloydscope {
namespace {

using namespace prepare;

/// What stands between two commas.
struct Item {
    bool leavesOut = false;
    /// One word, or two for FIRST:LAST. More can only be a name with colons.
    std::vector<Word> words;
    /// All of it, which may be a name even so.
    std::string whole;
};

std::vector<Item> parseItems(std::string_view text) {
    std::vector<Item> items;
    for (std::string_view rest = trimmed(text); !rest.empty();) {
        Item item;
        item.leavesOut = rest.starts_with('!');
        rest = trimmed(rest.substr(item.leavesOut ? 1 : 0));
        const std::string_view start = rest;
        for (;; rest.remove_prefix(1)) {
            item.words.push_back(
                takeWord(rest, [](std::string_view bare) { return bare.find_first_of(",:"); }));
            if (!rest.starts_with(':'))
                break;
        }
        item.whole = trimmed(start.substr(0, start.size() - rest.size()));
        if (item.whole.empty() || (!rest.empty() && !rest.starts_with(','))) {
            throw Error(formatText("The columns '{}' are not a list of names, numbers or "
                                   "FIRST:LAST with commas between them ⟦option columns x,y,4:9⟧.",
                                   text));
        }
        rest = trimmed(rest.substr(rest.empty() ? 0 : 1));
        items.push_back(std::move(item));
    }
    return items;
}

std::pair<double, double> parseRange(std::string_view text) {
    constexpr double open = std::numeric_limits<double>::infinity();
    const auto end = [](std::string_view number, double fallback) {
        return trimmed(number).empty() ? fallback : parseNumber<double>(trimmed(number));
    };
    if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
        const std::optional<double> from = end(text.substr(0, colon), -open);
        const std::optional<double> to = end(text.substr(colon + 1), open);
        if (from && to)
            return {std::min(*from, *to), std::max(*from, *to)};
    }
    throw Error(formatText(
        "The range '{}' is not two numbers with a colon between them ⟦option range 400:700⟧.",
        text));
}

std::vector<std::int32_t> requireColumns(const Word& word, const SourceInfo& source) {
    std::vector<std::int32_t> found = findColumns(word.text, word.isQuoted, source);
    if (!found.empty())
        return found;
    // A vector's name stands for all its parts: pos for pos[0], pos[1] and so on.
    const std::string start = word.text + '[';
    for (std::int32_t column = 0; column < std::ssize(source.columnNames); ++column) {
        const std::string& name = source.columnNames[column];
        if (name.starts_with(start) &&
            name.find_first_not_of("0123456789,]", start.size()) == name.npos)
            found.push_back(column);
    }
    if (!found.empty())
        return found;
    std::string help = offerNames(word.text, source.columnNames);
    if (std::ranges::count(source.annotations, word.text, &AnnotationInfo::name) > 0)
        help = "That is an annotation: it can choose rows ⟦option where⟧, but is not clustered.";
    else if (help.empty() || parseNumber<std::int64_t>(word.text))
        help = formatText("Its columns have the numbers 0 to {}.", source.columns - 1);
    throw Error(formatText("{} has no column '{}'. {}", source.title(), word.text, help));
}

/// None unless the word is no name, but a pattern that fits some.
std::optional<std::vector<std::int32_t>> columnsLike(const Item& item, const SourceInfo& source) {
    const Word& word = item.words[0];
    if (item.words.size() > 1 || word.isQuoted || word.text.find_first_of("*?") == word.text.npos ||
        !findColumns(word.text, false, source).empty())
        return std::nullopt;
    std::vector<std::int32_t> found;
    for (int column = 0; column < source.columns; ++column) {
        if (fnmatch(word.text.c_str(), source.columnName(column).c_str(), FNM_CASEFOLD) == 0)
            found.push_back(column);
    }
    return found.empty() ? std::nullopt : std::optional(found);
}

std::vector<std::int32_t> columnsOf(const Item& item, const SourceInfo& source) {
    if (std::optional<std::vector<std::int32_t>> like = columnsLike(item, source))
        return std::move(*like);
    if (item.words.size() == 1)
        return requireColumns(item.words[0], source);
    if (item.words.size() > 2 || std::ranges::count(source.columnNames, item.whole) > 0)
        return requireColumns({item.whole, true}, source);
    const auto isOpen = [](const Word& word) { return word.text.empty() && !word.isQuoted; };
    const int first = isOpen(item.words[0]) ? 0 : requireColumns(item.words[0], source).front();
    const int last =
        isOpen(item.words[1]) ? source.columns - 1 : requireColumns(item.words[1], source).back();
    if (first > last) {
        throw Error(formatText("The columns {} of {} run backwards. Name the earlier one first.",
                               item.whole, source.title()));
    }
    std::vector<std::int32_t> columns(last - first + 1);
    std::iota(columns.begin(), columns.end(), first);
    return columns;
}

bool dropsAnnotation(const Item& item, const AnnotationInfo& annotation, const SourceInfo& source) {
    if (!item.leavesOut || item.words.size() != 1)
        return false;
    const Word& word = item.words[0];
    return word.text == annotation.name && findColumns(word.text, word.isQuoted, source).empty();
}

bool dropsRowNames(const Item& item, const SourceInfo& source) {
    return source.rowNames && dropsAnnotation(item, source.annotations[*source.rowNames], source);
}

void cutToRange(std::vector<bool>& isChosen, const std::string& range, const SourceInfo& source) {
    const auto [from, to] = parseRange(range);
    std::vector<double> positions = columnPositions(source);
    if (positions.empty() && !source.columnNames.empty()) {
        throw Error(formatText("The columns of {} lie along no axis, so they have no range. Choose "
                               "them by name ⟦option columns FIRST:LAST⟧.",
                               source.title()));
    }
    if (positions.empty()) {
        positions.resize(source.columns);
        std::iota(positions.begin(), positions.end(), 0.0);
    }
    const auto [least, most] = std::ranges::minmax(positions);
    bool isAnyInside = false;
    for (int column = 0; column < source.columns; ++column) {
        // An end that is typed as the axis shows it must count, though float32 has rounded it.
        const double position = positions[column];
        const double slack =
            std::min(5e-7 * std::max(most, -least), 0.01 * (most - least) / source.columns);
        const bool isInside = position >= from - slack && position <= to + slack;
        isChosen[column] = isChosen[column] && isInside;
        isAnyInside |= isInside;
    }
    if (!isAnyInside) {
        const Axis* axis = source.spectralAxis();
        const bool hasUnit = axis != nullptr && !axis->values.empty() && !axis->unit.empty();
        throw Error(formatText("No column of {} lies in the range {}. Its axis runs from {:.7g} "
                               "to {:.7g}{}.",
                               source.title(), range, least, most,
                               hasUnit ? ' ' + axis->unit : ""));
    }
}

/// Spells the columns whose mark is `wanted`, each item after `prefix`.
std::string spellRuns(const std::vector<bool>& marks, bool wanted, std::string_view prefix,
                      const SourceInfo& source) {
    std::unordered_map<std::string_view, int> uses;
    for (const std::string& name : source.columnNames)
        ++uses[name];
    const auto spell = [&](int column) {
        if (source.columnNames.empty())
            return std::to_string(column);
        const std::string& name = source.columnNames[column];
        return uses[name] == 1 ? spellName(name) : formatText("#{}", column);
    };
    std::string text;
    for (int first = 0; first < source.columns; ++first) {
        if (marks[first] != wanted)
            continue;
        int last = first;
        while (last + 1 < source.columns && marks[last + 1] == wanted)
            ++last;
        std::string item = spell(first);
        if (last - first >= 3) {
            item += ':' + spell(last);
            if (uses.contains(item))
                item = formatText("#{}: #{}", first, last);
            first = last;
        }
        text += formatText("{}{}{}", text.empty() ? "" : ",", prefix, item);
    }
    return text;
}

} // namespace

std::vector<std::int32_t> chosenColumns(const Recipe& recipe, const SourceInfo& source) {
    if (source.columns <= 0)
        throw Error(source.title() + " is empty. Choose a dataset that holds values.");
    std::vector<Item> items = parseItems(recipe.columns);
    std::vector<bool> isChosen(source.columns, std::ranges::all_of(items, &Item::leavesOut));
    for (const bool leavesOut : {false, true}) {
        for (const Item& item : items) {
            const auto isDropped = [&](const AnnotationInfo& each) {
                return dropsAnnotation(item, each, source);
            };
            if (item.leavesOut != leavesOut || std::ranges::any_of(source.annotations, isDropped))
                continue;
            for (const std::int32_t column : columnsOf(item, source))
                isChosen[column] = !leavesOut;
        }
    }
    if (!trimmed(recipe.range).empty())
        cutToRange(isChosen, recipe.range, source);
    if (const std::optional<int> column = weightColumn(recipe, source))
        isChosen[*column] = false;
    std::vector<std::int32_t> columns;
    for (int column = 0; column < source.columns; ++column) {
        if (isChosen[column])
            columns.push_back(column);
    }
    if (columns.empty()) {
        throw Error(formatText("No column of {} is left. Choose at least one ⟦option columns⟧{}.",
                               source.title(),
                               recipe.range.empty() ? "" : " or a wider range ⟦option range⟧"));
    }
    return columns;
}

bool namesColumns(const Recipe& recipe) {
    return !std::ranges::all_of(parseItems(recipe.columns), &Item::leavesOut);
}

bool leavesOutRowNames(const Recipe& recipe, const SourceInfo& source) {
    // Among a table's other columns, one that is not listed is left out like any of them.
    if (source.rowNames && (*source.rowNames > 0 || source.annotations[0].position > 0) &&
        source.subject == Subject::Table && namesColumns(recipe) &&
        !recipe.columns.starts_with(':'))
        return true;
    return std::ranges::any_of(parseItems(recipe.columns),
                               [&](const Item& item) { return dropsRowNames(item, source); });
}

std::string spellColumns(std::span<const std::int32_t> columns, const SourceInfo& source) {
    std::vector<bool> marks(source.columns);
    for (const std::int32_t column : columns)
        marks[column] = true;
    const std::string without = spellRuns(marks, false, "!", source);
    const std::string with = spellRuns(marks, true, "", source);
    // Where few are left out, naming those says more.
    const bool isMost = 2 * std::ssize(columns) > source.columns;
    return with.empty() || without.size() <= with.size() * (isMost ? 3 : 1) ? without : with;
}

void prepare::checkColumnSpelling(const Recipe& recipe) {
    parseItems(recipe.columns);
    if (!trimmed(recipe.range).empty())
        parseRange(recipe.range);
}

std::vector<std::int32_t> prepare::findColumns(const std::string& name, bool isQuoted,
                                               const SourceInfo& source) {
    const auto numbered = [&](std::string_view text) {
        const std::optional<int> number = isQuoted ? std::nullopt : parseNumber<int>(text);
        return number && *number >= 0 && *number < source.columns ? std::vector{*number}
                                                                  : std::vector<int>();
    };
    std::vector<std::int32_t> found = numbered(name.starts_with('#') ? name.substr(1) : "");
    if (!found.empty())
        return found;
    for (int column = 0; column < std::ssize(source.columnNames); ++column) {
        if (source.columnNames[column] == name)
            found.push_back(column);
    }
    if (const auto id = std::ranges::find(source.columnIds, name);
        found.empty() && id != source.columnIds.end())
        found.push_back(int(id - source.columnIds.begin()));
    if (found.empty())
        found = numbered(name);
    // What stands in for a name where there is none: "column 7", "412.5 nm".
    for (int column = 0; found.empty() && source.columnNames.empty() && column < source.columns;
         ++column) {
        if (source.columnName(column) == name)
            found.push_back(column);
    }
    return found;
}

std::vector<double> prepare::columnPositions(const SourceInfo& source) {
    if (const Axis* axis = source.spectralAxis(); axis != nullptr && !axis->values.empty())
        return axis->values;
    std::vector<double> positions;
    for (const std::string& name : source.columnNames) {
        const std::optional<double> position = parseNumber<double>(trimmed(name));
        if (!position || !std::isfinite(*position))
            return {};
        positions.push_back(*position);
    }
    return positions;
}

} // namespace lloydscope
