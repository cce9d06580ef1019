#include "core/matrix/Matching.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace lloydscope {
namespace {

/// What matchNames() gives for a name that has no single place.
enum NoMatch : std::int64_t { LackingName = -1, RepeatedName = -2 };

std::unordered_map<std::string_view, std::int64_t> placeByName(std::span<const std::string> names) {
    std::unordered_map<std::string_view, std::int64_t> places(names.size());
    for (std::int64_t place = 0; place < std::ssize(names); ++place) {
        if (const auto [entry, isNew] = places.emplace(names[place], place); !isNew)
            entry->second = RepeatedName;
    }
    return places;
}

/// For each of `names`, its place among `others`. Equal lists match by place, whatever they repeat.
std::vector<std::int64_t> matchNames(std::span<const std::string> names,
                                     std::span<const std::string> others) {
    std::vector<std::int64_t> places(names.size());
    if (std::ranges::equal(names, others)) {
        std::iota(places.begin(), places.end(), 0);
        return places;
    }
    const auto own = placeByName(names);
    const auto other = placeByName(others);
    std::ranges::transform(names, places.begin(), [&](const std::string& name) -> std::int64_t {
        const auto found = other.find(name);
        if (found == other.end())
            return LackingName;
        return own.at(name) == RepeatedName ? std::int64_t(RepeatedName) : found->second;
    });
    return places;
}

/// Those of `names` whose place is `fault`, each once and in quotes, for a message.
std::vector<std::string> namesWith(NoMatch fault, std::span<const std::string> names,
                                   std::span<const std::int64_t> places) {
    std::vector<std::string> found;
    std::unordered_set<std::string_view> seen;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (places[index] == fault && seen.insert(names[index]).second)
            found.push_back('\'' + names[index] + '\'');
    }
    return found;
}

/// Numbers that only count the file's own lines say nothing about another file.
bool hasRowNumbers(const RowList& list) {
    const std::vector<std::int64_t>& numbers = list.numbers;
    const auto skips = [](std::int64_t number, std::int64_t next) { return next != number + 1; };
    return !numbers.empty() &&
           (numbers.front() > 1 || std::ranges::adjacent_find(numbers, skips) != numbers.end());
}

/// Numbers settle names that repeat, or that a spreadsheet has changed, as long as most names are
/// at their numbers and none is found elsewhere.
bool numbersAgree(const RowList& own, const RowList& other, std::span<const std::int64_t> places) {
    std::int64_t agreeing = 0;
    for (std::int64_t row = 0; row < std::ssize(other.numbers); ++row) {
        const std::int64_t number = other.numbers[row];
        if (number >= own.count || (places[row] >= 0 && places[row] != number))
            return false;
        agreeing += int(own.names[number] == other.names[row]);
    }
    return 2 * agreeing > other.count;
}

/// Why the names do not fit; empty if they do.
std::string misfit(const RowList& own, const RowList& other, std::span<const std::int64_t> places) {
    if (const auto repeated = namesWith(RepeatedName, other.names, places); !repeated.empty()) {
        return formatText("the lists differ, and more than one row is named {}. Give each row a "
                          "name of its own",
                          formatList(repeated, 3));
    }
    const std::int64_t lacking = std::ranges::count(places, LackingName);
    if (lacking == 0 || other.count - lacking == own.count)
        return {};
    return formatText(
        "{} of {} names are unknown there, such as {}, while its own begin with '{}'. "
        "Give both the same names or, to pair the rows by place, take them out of one",
        formatCount(lacking), formatCount(other.count),
        namesWith(LackingName, other.names, places).front(), own.names.front());
}

} // namespace

ColumnMatch matchColumns(std::span<const std::string> names, std::span<const std::string> others,
                         std::span<const std::int32_t> wanted) {
    std::vector<std::int64_t> places = matchNames(names, others);
    std::vector<std::string> wantedNames;
    if (!wanted.empty()) {
        const std::vector<std::int64_t> all = std::exchange(places, {});
        for (const std::int32_t column : wanted) {
            wantedNames.push_back(names[column]);
            places.push_back(all[column]);
        }
        names = wantedNames;
    }
    return {places, namesWith(LackingName, names, places), namesWith(RepeatedName, names, places)};
}

bool hasColumnTitles(const SourceInfo& source) {
    const Axis* axis = source.spectralAxis();
    return !source.columnNames.empty() || (axis != nullptr && !axis->values.empty());
}

bool hasColumnTitles(std::span<const std::string> names) {
    const auto standsIn = [](const std::string& name) {
        constexpr std::string_view prefix = "column ";
        return name.starts_with(prefix) &&
               name.find_first_not_of("0123456789", prefix.size()) == std::string::npos;
    };
    return !onlyCount(names) && !std::ranges::all_of(names, standsIn);
}

bool onlyCount(std::span<const std::string> names) {
    std::int64_t number = !names.empty() && names.front() == "1" ? 1 : 0;
    return std::ranges::all_of(
        names, [&](const std::string& name) { return name == std::to_string(number++); });
}

std::vector<std::string> namesFrom(const Annotation& values) {
    std::vector<std::string> names(values.size());
    for (std::int64_t row = 0; row < values.size(); ++row)
        names[row] = values.text(row);
    return names;
}

std::vector<std::int64_t> matchRows(const RowList& own, const RowList& other,
                                    std::vector<std::string>& warnings) {
    const bool ownHasNames = !onlyCount(own.names);
    const bool otherHasNames = !onlyCount(other.names);
    // A sorted table keeps its index, so names that only count can still be found in it.
    if (!own.names.empty() && !other.names.empty() && (ownHasNames || otherHasNames)) {
        if (own.names == other.names)
            return {};
        std::vector<std::int64_t> places = matchNames(other.names, own.names);
        if (numbersAgree(own, other, places))
            return other.numbers;
        const std::string cause = misfit(own, other, places);
        if (cause.empty())
            return places;
        if (ownHasNames && otherHasNames) {
            throw Error(formatText("The rows of {} cannot be paired by name with those of {}: {}.",
                                   other.title, own.title, cause));
        }
    }
    if (hasRowNumbers(other)) {
        if (const std::int64_t last = std::ranges::max(other.numbers); last >= own.count) {
            throw Error(formatText("{} has a row {}, but those of {} are 0 to {}.", other.title,
                                   last, own.title, own.count - 1));
        }
        return other.numbers;
    }
    if (own.count != other.count) {
        throw Error(formatText("{} is of {} and {} of {}, and no names tell which are the same.",
                               own.title, formatCount(own.count, "row"), other.title,
                               formatCount(other.count)));
    }
    if (ownHasNames != otherHasNames) {
        warnings.push_back(formatText("{} does not name its rows, so they are paired by place with "
                                      "those of {}.",
                                      (ownHasNames ? other : own).title,
                                      (ownHasNames ? own : other).title));
    }
    return {};
}

std::vector<std::int32_t> labelsInOrder(std::vector<std::int32_t> labels,
                                        std::span<const std::int64_t> places, std::int64_t count) {
    if (places.empty())
        return labels;
    std::vector<std::int32_t> ordered(count, -1);
    for (std::size_t row = 0; row < places.size(); ++row) {
        if (places[row] >= 0)
            ordered[places[row]] = labels[row];
    }
    return ordered;
}

} // namespace lloydscope
