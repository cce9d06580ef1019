#include "core/io/LikeliestMatrix.h"

#include "core/io/Standing.h"

#include <algorithm>

namespace lloydscope {
namespace {

enum class Rank { Auxiliary, Vector, LooseGroup, Table, Main };

double matrixSize(const CatalogueEntry& entry) {
    if (entry.isMatrix())
        return double(entry.rows) * double(entry.columns);
    double count = entry.shape.empty() ? 0 : 1;
    for (const std::int64_t length : entry.shape)
        count *= double(length);
    return count;
}

/// Beside measurements of the same size, indexes are integers and flags are bytes.
int typeRank(const CatalogueEntry& entry) {
    if (entry.type.starts_with("float"))
        return 2;
    return entry.type.ends_with("int8") || entry.type == "bool" ? 0 : 1;
}

Rank rankOf(const CatalogueEntry& entry, const Standing& standing) {
    if (standing.prominence == Prominence::Auxiliary)
        return Rank::Auxiliary;
    if (standing.prominence == Prominence::Main)
        return Rank::Main;
    if (entry.rows <= 1 || entry.columns <= 1)
        return standing.isLooseGroup ? Rank::Auxiliary : Rank::Vector;
    if (standing.isLooseGroup)
        return Rank::LooseGroup;
    // The nearest-neighbour benchmarks have no mark but their datasets' names.
    return entry.path == "/train" ? Rank::Main : Rank::Table;
}

/// The parts of a sparse matrix and PyTables' indexes are numbers, but nobody's data.
bool isData(const CatalogueEntry& entry) {
    return !entry.isPart && entry.path.find("/_i_") == std::string::npos;
}

/// What cannot be read is a rival too: it may well be what the user came for.
bool isRival(const CatalogueEntry& entry, const Standing& standing, const CatalogueEntry& chosen,
             Rank chosenRank) {
    const Rank rank = rankOf(entry, standing);
    if (entry.problem.starts_with("is damaged") && chosenRank != Rank::Main)
        return true;
    if (standing.isRepeat || !isData(entry) || rank == Rank::Auxiliary || entry.type == "text")
        return false;
    if (chosenRank == Rank::Main || standing.isLooseGroup)
        return rank == chosenRank;
    if (entry.isMatrix())
        return rank == chosenRank || matrixSize(entry) > matrixSize(chosen);
    if (standing.hasFields)
        return false;
    if (entry.kind == CatalogueEntry::Kind::Group)
        return !entry.problem.empty();
    const bool isTable = entry.shape.size() > 1 || entry.type == "compound";
    return matrixSize(entry) > (isTable ? 1 : matrixSize(chosen));
}

} // namespace

void chooseLikeliest(Catalogue& catalogue, const std::vector<Standing>& standings) {
    const std::vector<CatalogueEntry>& entries = catalogue.entries;
    const auto score = [&](std::size_t index) {
        const CatalogueEntry& entry = entries[index];
        const Standing& standing = standings[index];
        return std::tuple(rankOf(entry, standing), matrixSize(entry), !standing.isLooseGroup,
                          typeRank(entry), !standing.isRepeat);
    };
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const CatalogueEntry& entry = entries[index];
        if (entry.isMatrix() && isData(entry) && (!best || score(index) > score(*best)))
            best = index;
    }
    catalogue.likeliest = best;
    if (!best || catalogue.isRunFile)
        return;

    const CatalogueEntry& chosen = entries[*best];
    const Rank rank = rankOf(chosen, standings[*best]);
    bool hasRival = rank == Rank::Auxiliary;
    for (std::size_t index = 0; index < entries.size() && !hasRival; ++index)
        hasRival = index != *best && isRival(entries[index], standings[index], chosen, rank);
    catalogue.likeliestIsObvious = !hasRival;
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
