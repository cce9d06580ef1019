#include "core/io/LikeliestMatrix.h"

#include <algorithm>
#include <set>

namespace lloydscope {
namespace {

enum class Rank { Vector, Table, Conventional };

std::string_view parentOf(std::string_view path) {
    return path.substr(0, path.rfind('/'));
}

double valueCount(const CatalogueEntry& entry) {
    if (entry.isMatrix())
        return double(entry.rows) * double(entry.columns);
    double count = entry.shape.empty() ? 0 : 1;
    for (const std::int64_t length : entry.shape)
        count *= double(length);
    return count;
}

/// Where AnnData and the nearest-neighbour benchmarks keep their main matrix.
bool isConventional(const CatalogueEntry& entry) {
    return entry.path == "/X" || entry.path == "/train";
}

/// Where AnnData keeps graphs, and matrices whose rows are its columns.
bool isAuxiliary(const CatalogueEntry& entry) {
    const std::string_view parent = parentOf(entry.path);
    return parent == "/obsp" || parent == "/varp" || parent == "/varm";
}

/// Beside measurements of the same size, indexes are integers and flags are bytes.
int typeRank(const CatalogueEntry& entry) {
    if (entry.type.starts_with("float"))
        return 2;
    return entry.type.ends_with("int8") || entry.type == "bool" ? 0 : 1;
}

Rank rankOf(const CatalogueEntry& entry) {
    if (entry.rows > 1 && entry.columns > 1)
        return isConventional(entry) ? Rank::Conventional : Rank::Table;
    return Rank::Vector;
}

} // namespace

void chooseLikeliest(Catalogue& catalogue, const std::vector<bool>& repeats) {
    const std::vector<CatalogueEntry>& entries = catalogue.entries;
    std::set<std::string_view> unreadGroups;
    for (const CatalogueEntry& entry : entries) {
        if (entry.kind == CatalogueEntry::Kind::Group && !entry.problem.empty())
            unreadGroups.insert(entry.path);
    }
    // The parts of a sparse matrix and PyTables' indexes are numbers, but nobody's data.
    const auto isCandidate = [&](const CatalogueEntry& entry) {
        return entry.isMatrix() && !unreadGroups.contains(parentOf(entry.path)) &&
               entry.path.find("/_i_") == std::string::npos;
    };
    const auto score = [&](std::size_t index) {
        const CatalogueEntry& entry = entries[index];
        return std::tuple(rankOf(entry), !isAuxiliary(entry), valueCount(entry), typeRank(entry),
                          !repeats[index]);
    };

    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (isCandidate(entries[index]) && (!best || score(index) > score(*best)))
            best = index;
    }
    catalogue.likeliest = best;
    if (!best || catalogue.isRunFile)
        return;

    // What cannot be read is a rival too: it may well be what the user came for.
    const CatalogueEntry& chosen = entries[*best];
    const Rank rank = rankOf(chosen);
    bool hasRival = !unreadGroups.empty();
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const CatalogueEntry& entry = entries[index];
        if (index == *best || repeats[index] || entry.type == "text")
            continue;
        const bool isUnreadTable = !entry.isMatrix() && valueCount(entry) > 1 &&
                                   (entry.shape.size() > 1 || entry.type == "compound");
        hasRival |= isUnreadTable || (entry.isMatrix() && rankOf(entry) == rank) ||
                    valueCount(entry) > valueCount(chosen);
    }
    catalogue.likeliestIsObvious = rank == Rank::Conventional || !hasRival;
}

const CatalogueEntry* entryToTry(const Catalogue& catalogue) {
    const std::vector<CatalogueEntry>& entries = catalogue.entries;
    if (catalogue.likeliest)
        return &entries[*catalogue.likeliest];
    constexpr auto dataset = CatalogueEntry::Kind::Dataset;
    if (std::ranges::count(entries, dataset, &CatalogueEntry::kind) != 1)
        return nullptr;
    return &*std::ranges::find(entries, dataset, &CatalogueEntry::kind);
}

} // namespace lloydscope
