#include "core/sources/Genes.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/Matching.h"
#include "core/matrix/Quality.h"

#include <unordered_map>
#include <utility>

namespace lloydscope {

void nameBySymbols(SourceInfo& info, std::vector<std::string> symbols) {
    const std::vector<std::string>& ids = info.columnNames;
    if (symbols.size() != ids.size() ||
        (2 * std::ranges::count_if(ids, isGeneId) <= std::ssize(ids) && !onlyCount(ids)))
        return;
    std::unordered_map<std::string, int> uses{{"", 1}};
    for (const std::string& symbol : symbols)
        ++uses[symbol];
    for (std::size_t column = 0; column < ids.size(); ++column) {
        if (uses[symbols[column]] > 1)
            symbols[column] = ids[column];
    }
    info.isIndexedByIds = true;
    info.columnIds = std::exchange(info.columnNames, std::move(symbols));
}

void takeFeatureKinds(SourceInfo& info, std::span<const std::string> kinds) {
    constexpr std::string_view genes = "Gene Expression";
    const Annotation types = Annotation::fromTexts(kinds);
    if (std::ssize(kinds) != info.columns || types.categories.size() < 2)
        return;
    if (std::ranges::count(types.categories, genes) > 0) {
        for (int column = 0; column < info.columns; ++column) {
            if (kinds[column] != genes)
                info.otherFeatures.push_back(column);
        }
        return;
    }
    std::vector<std::string> counts;
    counts.reserve(types.categories.size());
    for (const std::string& type : types.categories)
        counts.push_back(
            formatText("{} ({})", type, formatCount(std::ranges::count(kinds, type), "column")));
    info.notes.push_back(formatText("{} mixes features of several kinds: {}. To cluster on one "
                                    "alone, choose its columns ⟦option columns⟧.",
                                    info.title(), formatList(counts)));
}

} // namespace lloydscope
