#include "core/prepare/ColumnRoles.h"

#include "core/base/Text.h"
#include "core/prepare/Spelling.h"

#include <algorithm>
#include <array>
#include <cmath>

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

/// "x", "POSITION_Y" or "Easting (m)", but neither "z_score" nor "long_term".
bool isCoordinate(std::string_view name) {
    constexpr std::array anywhere{"x",        "y",         "z",         "lon",
                                  "lng",      "lat",       "latitude",  "easting",
                                  "northing", "longitude", "elevation", "altitude"};
    constexpr std::array alone{"long", "east", "north"};
    const std::vector<std::string> words = wordsOf(name);
    if (words.size() == 1 && std::ranges::count(alone, words[0]) > 0)
        return true;
    return std::ranges::count(words, "score") == 0 &&
           std::ranges::find_first_of(words, anywhere) != words.end();
}

/// `Faint` is for a name that measurements have too, such as "price_index".
enum class Hint { None, Faint, Weak, Strong };

Hint hintOf(std::string_view name) {
    constexpr std::array sure{"id", "uid", "uuid", "guid", "idx", "rowid", "objid", "identifier"};
    constexpr std::array likely{"key", "no", "nr", "row", "serial", "code", "unnamed"};
    constexpr std::array possible{"index", "num", "number"};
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
    if (isIn(possible, last))
        return words.size() == 1 ? Hint::Weak : Hint::Faint;
    const bool isLikely = isIn(likely, last) || (last.ends_with("id") && !isIn(plain, last));
    return isLikely ? Hint::Weak : Hint::None;
}

/// Rising values of which most are the same step apart, with holes. Unless the name hints at more,
/// only a counter or a clock does that: a measurement can be swept in equal steps too.
bool countsUp(std::span<const double> values, Hint hint) {
    std::vector<double> steps;
    for (std::size_t index = 1; index < values.size(); ++index)
        steps.push_back(values[index] - values[index - 1]);
    if (steps.size() < 3)
        return false;
    const auto [least, most] = std::ranges::minmax(steps);
    if (steps.size() < 9)
        return least == 1 && most == 1 && (values[0] == 0 || values[0] == 1);
    const bool isCounter = least == 1 || values[0] >= 1e9 || hint != Hint::None;
    return isCounter && least > 0 && 2 * std::ranges::count(steps, least) > std::ssize(steps);
}

/// The columns in which our exports have the labels: "label", "cluster" and "cluster_2".
bool namesLabels(std::string_view name) {
    if (name.starts_with("cluster_") && parseNumber<int>(name.substr(sizeof("cluster"))))
        return true;
    return name == "cluster" || name == "label";
}

bool looksLikeIdentifier(std::string_view name, std::vector<double>& values, bool isWide) {
    const auto isWhole = [](double value) { return value == std::floor(value); };
    if (values.empty() || !std::ranges::all_of(values, isWhole))
        return false;
    if (namesLabels(name) && std::ranges::min(values) >= -1)
        return true;
    // Among the counts of many genes are those of ID1 and ID2.
    const bool isGene = isWide && name.size() == 3 && name.starts_with("I");
    const Hint hint = isGene ? Hint::None : hintOf(name);
    if (hint == Hint::None && (isCoordinate(name) || std::ranges::count(wordsOf(name), "rank") > 0))
        return false;
    if (hint == Hint::Strong || countsUp(values, hint))
        return true;
    std::ranges::sort(values);
    if (std::ranges::adjacent_find(values) != values.end())
        return false;
    const auto count = double(values.size());
    if (count < 20)
        return hint != Hint::None && countsUp(values, hint);
    // Measurements over this range would coincide so often by chance, unless they were set in
    // steps.
    const double repeats = countsUp(values, Hint::Faint) && !countsUp(values, Hint::None)
                               ? 0
                               : count * (count - 1) / 2 / (values.back() - values.front() + 1);
    const double largest = std::max(values.back(), -values.front());
    return hint == Hint::Weak || repeats >= 8 || largest >= (hint == Hint::Faint ? 1e9 : 0x1p53);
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
        found[column] = looksLikeIdentifier(info.columnName(column), values, info.columns >= 100);
    }
    // An export of centroids or means has the clusters' sizes after their numbers.
    if (info.columnNames.size() > 2 && info.columnNames[0] == "cluster" && found[0] &&
        info.columnNames[1] == "count")
        found[1] = true;
    return found;
}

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

} // namespace lloydscope::prepare
