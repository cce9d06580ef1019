#include "app/cli/ChooseDataset.h"

#include "core/data/Error.h"
#include "core/data/Text.h"

#include <algorithm>
#include <format>

namespace lloydscope::cli {

std::string chooseDataset(const Catalogue& catalogue, const std::string& howToName) {
    if (catalogue.isRunFile) {
        throw Error(std::format("{} is a run file. Name the file that holds the data or, to "
                                "cluster a part of this one, add {}PATH.",
                                catalogue.file, howToName));
    }
    if (!catalogue.likeliest) {
        const auto& entries = catalogue.entries;
        // Where there is a single dataset, opening it gives the cause and the remedy.
        const auto dataset = CatalogueEntry::Kind::Dataset;
        if (std::ranges::count(entries, dataset, &CatalogueEntry::kind) == 1)
            return std::ranges::find(entries, dataset, &CatalogueEntry::kind)->path;
        throw Error(std::format("{} has no dense matrix of numbers. 'lloydscope-cli list' shows "
                                "what it holds.",
                                catalogue.file));
    }
    const CatalogueEntry& entry = catalogue.entries[*catalogue.likeliest];
    if (!catalogue.likeliestIsObvious) {
        throw Error(std::format("{} has no one obvious matrix. Name one, such as {}{} ({} x {}); "
                                "'lloydscope-cli list' shows them all.",
                                catalogue.file, howToName, entry.path, formatCount(entry.rows),
                                formatCount(entry.columns)));
    }
    return entry.path;
}

} // namespace lloydscope::cli
