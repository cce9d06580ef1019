#include "app/jobs/Companions.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// A file may have thousands of datasets of one length, which no list could show.
constexpr std::size_t mostCompanions = 100;

bool isUnder(const std::string& path, const char* group) {
    return path.find('/' + std::string(group) + '/') != std::string::npos;
}

} // namespace

Companions::Companions(const Catalogue& catalogue, const SourceInfo& source) {
    const std::string own = source.dataset.starts_with('/') ? source.dataset : '/' + source.dataset;
    const auto& entries = catalogue.entries;
    const auto self = std::ranges::find(entries, own, &CatalogueEntry::path);
    if (source.file.empty() || catalogue.file != source.file)
        return;
    // With several files, the catalogue knows only the first one's rows.
    const std::int64_t rows =
        !source.moreFiles.empty() && self != entries.end() ? self->rows : source.rows;
    for (const CatalogueEntry& entry : entries) {
        const bool isOfColumnsOrPairs = std::ranges::any_of(
            std::array{"var", "varm", "varp", "obsp", "uns"},
            [&](const char* group) { return isUnder(entry.path + '/', group); });
        if (entry.rows != rows || entry.columns < 2 || entry.isPart || isOfColumnsOrPairs ||
            (entry.path == own && source.members.empty()) || matrices.size() == mostCompanions)
            continue;
        matrices.push_back(entry.path);
        if (entry.columns <= 3 || isUnder(entry.path, "obsm"))
            embeddings.push_back(entry.path);
    }
    if (isUnder(own, "obsm")) {
        const std::string owner = own.substr(0, own.find("/obsm/"));
        for (const std::string& path : {owner + "/raw/X", owner + "/X"}) {
            if (std::ranges::count(matrices, path) > 0)
                explaining = path;
        }
    }
}

} // namespace lloydscope
