#include "core/analysis/TextColumns.h"

#include "core/base/Text.h"

#include <array>
#include <cmath>
#include <set>

namespace lloydscope {
namespace {

constexpr std::int64_t rowsJudged = 200;

bool isImage(std::string_view text) {
    // How PNG, JPEG, GIF, WebP, BMP and TIFF begin in Base64.
    constexpr std::array starts{"iVBORw0KGg", "/9j/", "R0lGOD", "UklGR", "Qk", "SUkqA", "TU0AK"};
    constexpr std::array endings{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"};
    if (const auto encoded = base64In(text))
        return std::ranges::any_of(starts,
                                   [&](const char* start) { return encoded->starts_with(start); });
    const std::string end =
        lowerCase(text.substr(text.size() - std::min<std::size_t>(text.size(), 5)));
    return text.find("://") == text.npos &&
           std::ranges::any_of(endings, [&](const char* ending) { return end.ends_with(ending); });
}

/// Several words, or a run of a script that sets none apart.
bool isProse(std::string_view text) {
    return std::ranges::count(text, ' ') > 1 ||
           std::ranges::count_if(text, [](char byte) { return (byte & 0x80) != 0; }) > 11;
}

bool namesText(const std::string& name) {
    constexpr std::array usual{"text",     "texts",     "content",  "page_content",
                               "document", "documents", "sentence", "sentences",
                               "caption",  "passage",   "chunk"};
    return std::ranges::count(usual, lowerCase(name)) > 0;
}

} // namespace

std::optional<std::string_view> base64In(std::string_view text) {
    constexpr std::string_view mark = ";base64,";
    const std::size_t found =
        text.starts_with("data:") ? text.substr(0, 100).find(mark) : text.npos;
    return found == text.npos ? std::nullopt : std::optional(text.substr(found + mark.size()));
}

TextColumns findTextColumns(const SourceInfo& source, std::span<const Annotation> heads) {
    TextColumns found;
    std::vector<std::pair<double, int>> ranked;
    for (int index = 0; index < std::ssize(heads); ++index) {
        const Annotation& head = heads[index];
        if (head.type != Annotation::Type::Text || !source.annotations[index].isText)
            continue;
        std::int64_t rows = 0;
        std::set<std::string_view> distinct;
        for (std::int64_t row = 0; row < std::min(head.size(), rowsJudged); ++row) {
            if (!head.isMissing(row)) {
                ++rows;
                distinct.insert(head.categories[head.codes[row]]);
            }
        }
        const auto mostAre = [&](const auto& test) {
            return 2 * std::ranges::count_if(distinct, test) > std::ssize(distinct);
        };
        const bool areBytes =
            mostAre([](std::string_view text) { return base64In(text).has_value(); });
        const bool isNamed = namesText(source.annotations[index].name);
        if (areBytes)
            found.bytes.push_back(index);
        if (mostAre(isImage)) {
            found.image = found.image.value_or(index);
        } else if (!areBytes && (isNamed || (mostAre(isProse) && 4 * std::ssize(distinct) > rows &&
                                             source.subject != Subject::Cells))) {
            double length = 0;
            for (const std::string_view text : distinct)
                length += double(text.size());
            ranked.emplace_back(isNamed ? -HUGE_VAL : -length, index);
        }
    }
    std::ranges::sort(ranked);
    for (const auto& [rank, index] : ranked)
        found.texts.push_back(index);
    return found;
}

TextColumns findTextColumns(RowSource& source) {
    const SourceInfo& info = source.info();
    std::vector<Annotation> heads(info.annotations.size());
    for (int index = 0; index < std::ssize(heads); ++index) {
        if (info.annotations[index].isText)
            heads[index] = source.readAnnotation(index, 0, std::min(info.rows, rowsJudged));
    }
    return findTextColumns(info, heads);
}

} // namespace lloydscope
