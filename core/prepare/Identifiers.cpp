#include "core/prepare/Identifiers.h"

#include "core/prepare/Spelling.h"

#include <algorithm>
#include <array>

namespace lloydscope::prepare {
namespace {

/// The words of "eventID", "Row.No" or "dom_id2", in lower case.
std::vector<std::string> wordsOf(std::string_view name) {
    const auto isLower = [](char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0;
    };
    const auto isUpper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    std::vector<std::string> words;
    for (char before = ' '; const char& letter : name) {
        if (isLower(letter) || isUpper(letter)) {
            if (!isUpper(before) && (!isLower(before) || isUpper(letter)))
                words.emplace_back();
            words.back() += lowerCase({&letter, 1});
        }
        before = letter;
    }
    return words;
}

enum class Hint { None, Weak, Strong };

Hint hintOf(std::string_view name) {
    constexpr std::array sure{"id", "uid", "uuid", "guid", "idx", "rowid", "objid", "identifier"};
    // "uv_index" and "no_of_rooms" are measurements.
    constexpr std::array likely{"index",  "key", "no",     "nr",   "num",
                                "number", "row", "serial", "code", "unnamed"};
    // Unlike "userid", these end in "id" by chance.
    constexpr std::array plain{"acid",  "aid",    "amyloid", "bid",    "fluid",  "grid",
                               "humid", "hybrid", "invalid", "lipid",  "liquid", "mid",
                               "paid",  "rapid",  "solid",   "unpaid", "valid",  "centroid"};
    const auto isIn = [](const auto& list, const std::string& word) {
        return std::ranges::find(list, word) != list.end();
    };
    const std::vector<std::string> words = wordsOf(name);
    if (words.empty())
        return name.empty() ? Hint::Weak : Hint::None;
    if (isIn(sure, words.back()) || words.front() == "id" || lowerCase(name) == "index")
        return Hint::Strong;
    const std::string& last = words.back();
    const bool isLikely = isIn(likely, last) || (last.ends_with("id") && !isIn(plain, last));
    return isLikely ? Hint::Weak : Hint::None;
}

/// Rising values of which most are the same step apart: a counter or a clock, with holes.
bool countsUp(std::span<const double> values) {
    std::vector<double> steps;
    for (std::size_t index = 1; index < values.size(); ++index)
        steps.push_back(values[index] - values[index - 1]);
    if (steps.size() < 3)
        return false;
    const auto [least, most] = std::ranges::minmax(steps);
    if (steps.size() < 9)
        return least == 1 && most == 1 && (values[0] == 0 || values[0] == 1);
    return least > 0 && 2 * std::ranges::count(steps, least) > std::ssize(steps);
}

/// The columns in which our exports have the labels: "label", "cluster" and "cluster_2".
bool namesLabels(std::string_view name) {
    if (name.starts_with("cluster_") && parseNumber<int>(name.substr(sizeof("cluster"))))
        return true;
    return name == "cluster" || name == "label";
}

bool isIdentifier(std::string_view name, std::vector<double>& values, bool isWide) {
    const auto isWhole = [](double value) { return value == std::floor(value); };
    if (values.empty() || !std::ranges::all_of(values, isWhole))
        return false;
    if (namesLabels(name) && std::ranges::min(values) >= -1)
        return true;
    // Among the counts of many genes are those of ID1 and ID2.
    const bool isGene = isWide && name.size() == 3 && name.starts_with("I");
    const Hint hint = isGene ? Hint::None : hintOf(name);
    if (hint == Hint::Strong || countsUp(values))
        return true;
    std::ranges::sort(values);
    if (std::ranges::adjacent_find(values) != values.end())
        return false;
    const auto count = double(values.size());
    if (count < 20)
        return hint == Hint::Weak && countsUp(values);
    // Measurements over this range would coincide so often by chance.
    const double repeats = count * (count - 1) / 2 / (values.back() - values.front() + 1);
    // Serial numbers and time stamps, which are all of a length, and 64-bit keys.
    const bool isLong = (values.front() >= 1e9 && values.back() < 10 * values.front()) ||
                        std::max(values.back(), -values.front()) >= 0x1p53;
    return hint == Hint::Weak || repeats >= 8 || isLong;
}

bool isCoordinate(const std::string& name) {
    constexpr std::array known{"x",         "y",         "z",        "lon",     "lng",
                               "long",      "lat",       "latitude", "easting", "northing",
                               "longitude", "elevation", "altitude"};
    return std::ranges::any_of(wordsOf(name), [&](const std::string& word) {
        return std::ranges::count(known, word) > 0;
    });
}

/// "PC" for "PC12", and empty for a name that has no number.
std::optional<std::string> seriesOf(std::string name) {
    if (std::erase_if(name, [](char letter) {
            return (letter >= '0' && letter <= '9') || letter == '.';
        }) == 0)
        return std::nullopt;
    return name;
}

/// "(cm)" for "width (cm)".
std::string_view unitOf(std::string_view name) {
    const std::size_t start = name.find_last_of("([");
    return start == name.npos ? std::string_view() : name.substr(start);
}

} // namespace

bool haveOneUnit(std::span<const std::string> few, std::span<const std::string> others) {
    if (std::ranges::all_of(few, isCoordinate) &&
        (few.size() > 1 || std::ranges::any_of(others, isCoordinate)))
        return true;
    const auto isShared = [&](const auto& trait, std::int64_t leastOthers) {
        const auto first = trait(few.front());
        return first != decltype(first)() &&
               std::ranges::count(few, first, trait) == std::ssize(few) &&
               std::ranges::count(others, first, trait) >= leastOthers;
    };
    return isShared(seriesOf, std::ssize(others) / 2 + 1) || isShared(unitOf, std::ssize(others));
}

std::vector<bool> findIdentifiers(RowSource& source, const Monitor& monitor) {
    const SourceInfo& info = source.info();
    std::vector<bool> found(info.columns);
    if (info.subject != Subject::Table || info.rows == 0 || info.columns == 0)
        return found;
    const std::int64_t rows =
        std::min<std::int64_t>(info.rows, std::clamp((1 << 20) / info.columns, 20, 1 << 15));
    std::vector<double> head(rows * info.columns);
    source.read(0, rows, head.data());
    std::vector<double> values;
    for (int column = 0; column < info.columns; ++column) {
        monitor.throwIfCancelled();
        values.clear();
        for (std::int64_t row = 0; row < rows; ++row) {
            if (const double value = head[row * info.columns + column]; std::isfinite(value))
                values.push_back(value);
        }
        found[column] = isIdentifier(info.columnName(column), values, info.columns >= 100);
    }
    // An export of centroids or means has the clusters' sizes after their numbers.
    if (info.columnNames.size() > 2 && info.columnNames[0] == "cluster" && found[0] &&
        info.columnNames[1] == "count")
        found[1] = true;
    return found;
}

} // namespace lloydscope::prepare
