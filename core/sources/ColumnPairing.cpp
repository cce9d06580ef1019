#include "core/sources/ColumnPairing.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/Matching.h"
#include "core/matrix/Quality.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace lloydscope {
namespace {

[[noreturn]] void refuseToJoin(const SourceInfo& first, const SourceInfo& other,
                               const std::string& cause) {
    throw Error(formatText("Cannot join {} to {}: {}. Choose files with equal columns.",
                           other.title(), first.file, cause));
}

/// Equal but for the rounding of float32.
bool areClose(double one, double other) {
    return std::abs(one - other) <= 0x1p-22 * std::max(std::abs(one), std::abs(other));
}

void requireSameAxis(const SourceInfo& first, const SourceInfo& other) {
    const Axis* mine = first.spectralAxis();
    const Axis* theirs = other.spectralAxis();
    if (mine == nullptr || theirs == nullptr || mine->values.empty() || theirs->values.empty())
        return;
    const bool unitsDiffer =
        !mine->unit.empty() && !theirs->unit.empty() && mine->unit != theirs->unit;
    for (int column = 0; column < first.columns; ++column) {
        if (unitsDiffer || !areClose(mine->values[column], theirs->values[column])) {
            refuseToJoin(first, other,
                         formatText("its column {} lies at {}, not at {}", column,
                                    other.columnName(column), first.columnName(column)));
        }
    }
}

/// Of a repeated name, the first goes with the first, and so on.
std::vector<int> placesAmong(const std::vector<std::string>& names,
                             const std::vector<std::string>& others) {
    std::multimap<std::string_view, int> unused;
    for (const std::string& name : others)
        unused.emplace(name, int(unused.size()));
    std::vector<int> order;
    for (const std::string& name : names) {
        const auto found = unused.lower_bound(name);
        order.push_back(found != unused.end() && found->first == name ? found->second : -1);
        if (order.back() >= 0)
            unused.erase(found);
    }
    return order;
}

/// By whichever of their ids and names pair the most, and by the ids if that is even.
std::vector<int> geneOrder(const SourceInfo& first, const SourceInfo& other) {
    std::vector<int> order(first.columns, -1);
    for (const auto* ours : {&first.columnIds, &first.columnNames}) {
        for (const auto* theirs : {&other.columnIds, &other.columnNames}) {
            if (std::vector<int> found = placesAmong(*ours, *theirs);
                !found.empty() && std::ranges::count(found, -1) < std::ranges::count(order, -1))
                order = std::move(found);
        }
    }
    const std::int64_t shared = first.columns - std::ranges::count(order, -1);
    if (10 * shared < std::min(first.columns, other.columns))
        refuseToJoin(first, other, "they share only " + formatCount(shared, "gene"));
    return order;
}

} // namespace

std::vector<int> columnOrder(const SourceInfo& first, const SourceInfo& other) {
    const std::vector<std::string>& names = first.columnNames;
    if (names.empty() || other.columnNames.empty() || names == other.columnNames) {
        if (other.columns != first.columns) {
            refuseToJoin(first, other,
                         formatText("it has {}, not {}", formatCount(other.columns, "column"),
                                    formatCount(first.columns)));
        }
        requireSameAxis(first, other);
        return {};
    }
    if (isOfCells(first) && isOfCells(other))
        return geneOrder(first, other);
    const auto [places, lacking, repeated] = matchColumns(names, other.columnNames);
    const std::vector<std::string> extra = matchColumns(other.columnNames, names).lacking;
    if (!lacking.empty() || !extra.empty()) {
        refuseToJoin(first, other,
                     "among its columns of numbers it " +
                         (lacking.empty() ? "" : "lacks " + formatList(lacking)) +
                         (lacking.empty() || extra.empty() ? "" : ", and ") +
                         (extra.empty() ? "" : "also has " + formatList(extra)));
    }
    if (!repeated.empty()) {
        refuseToJoin(first, other,
                     "its columns are in another order, and the name " + repeated[0] +
                         " is used twice");
    }
    return {places.begin(), places.end()};
}

} // namespace lloydscope
