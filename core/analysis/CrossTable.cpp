#include "core/analysis/CrossTable.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/matrix/Dataset.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace lloydscope {
namespace {

std::int64_t keyOf(const Annotation& values, std::int64_t row, const std::string& title) {
    if (!values.isFloat())
        return values.codes[row];
    const double number = values.numbers[row];
    if (number != std::floor(number) || std::abs(number) > 0x1p62) {
        throw Error(formatText("{} holds measurements, such as {} in row {}, and not groups. "
                               "Compare with text or with whole numbers.",
                               title, values.text(row), row));
    }
    return std::int64_t(number);
}

using Cell = CrossTable::Cell;
/// Holds the pairs among any number of rows exactly.
__extension__ using Pairs = __int128;

constexpr std::size_t rowsBetweenChecks = 1 << 20;

void countTotals(CrossTable& table, const Labelling& first, const Labelling& second,
                 const Monitor& monitor) {
    table.firstTotals.resize(first.groups);
    table.secondTotals.resize(second.groups);
    for (std::size_t row = 0; row < first.labels.size(); ++row) {
        if (row % rowsBetweenChecks == 0)
            monitor.throwIfCancelled();
        const std::int32_t one = first.labels[row];
        const std::int32_t other = second.labels[row];
        if (one < 0 || other < 0) {
            ++(one >= 0 ? table.onlyInFirst : other >= 0 ? table.onlyInSecond : table.inNeither);
            continue;
        }
        ++table.rows;
        ++table.firstTotals[one];
        ++table.secondTotals[other];
    }
}

/// Sorts the second labels by the first, so that one line of counters serves each group in turn.
void fillCells(CrossTable& table, const Labelling& first, const Labelling& second,
               const Monitor& monitor) {
    const double mostCells = std::min(double(table.rows), double(first.groups) * second.groups);
    requireMemory(4.0 * double(table.rows) + 2 * mostCells * sizeof(Cell), "The comparison");
    std::vector<std::int64_t> ends(first.groups);
    std::exclusive_scan(table.firstTotals.begin(), table.firstTotals.end(), ends.begin(),
                        std::int64_t(0));
    std::vector<std::int32_t> sorted(table.rows);
    for (std::size_t row = 0; row < first.labels.size(); ++row) {
        if (row % rowsBetweenChecks == 0)
            monitor.throwIfCancelled();
        if (first.labels[row] >= 0 && second.labels[row] >= 0)
            sorted[ends[first.labels[row]]++] = second.labels[row];
    }
    std::vector<std::int64_t> counts(second.groups);
    std::vector<std::int32_t> met;
    for (std::int32_t group = 0; group < first.groups; ++group) {
        monitor.throwIfCancelled();
        for (std::int64_t at = ends[group] - table.firstTotals[group]; at < ends[group]; ++at) {
            if (counts[sorted[at]]++ == 0)
                met.push_back(sorted[at]);
        }
        std::ranges::sort(met);
        for (const std::int32_t other : met)
            table.cells.push_back({group, other, std::exchange(counts[other], 0)});
        met.clear();
    }
}

Pairs pairsAmong(std::int64_t rows) {
    return Pairs(rows) * (rows - 1) / 2;
}

Pairs pairsWithin(const std::vector<std::int64_t>& totals) {
    return std::transform_reduce(totals.begin(), totals.end(), Pairs(0), std::plus(), pairsAmong);
}

/// Hubert and Arabie's, from the pairs of rows that both, one or neither keep together.
double adjustedRandIndex(const CrossTable& table) {
    Pairs together = 0;
    for (const Cell& cell : table.cells)
        together += pairsAmong(cell.rows);
    const Pairs inFirst = pairsWithin(table.firstTotals) - together;
    const Pairs inSecond = pairsWithin(table.secondTotals) - together;
    if (inFirst == 0 && inSecond == 0)
        return 1;
    const Pairs apart = pairsAmong(table.rows) - together - inFirst - inSecond;
    const auto times = [](Pairs one, Pairs other) {
        return static_cast<long double>(one) * static_cast<long double>(other);
    };
    return double(2 * (times(together, apart) - times(inFirst, inSecond)) /
                  (times(together + inFirst, inFirst + apart) +
                   times(together + inSecond, inSecond + apart)));
}

double normalisedMutualInformation(const CrossTable& table) {
    const auto all = double(table.rows);
    long double entropies = 0;
    std::size_t groups = 0;
    for (const auto* totals : {&table.firstTotals, &table.secondTotals}) {
        for (const std::int64_t rows : *totals) {
            groups += rows > 0 ? 1 : 0;
            entropies += rows > 0 ? double(rows) * std::log(all / double(rows)) : 0;
        }
    }
    if (2 * table.cells.size() == groups)
        return 1;
    long double shared = 0;
    for (const auto& [first, second, rows] : table.cells) {
        const double byChance =
            double(table.firstTotals[first]) * double(table.secondTotals[second]);
        shared += double(rows) * std::log(double(rows) * all / byChance);
    }
    return std::clamp(double(2 * shared / entropies), 0.0, 1.0);
}

std::vector<std::int32_t> findPartners(const CrossTable& table, const Monitor& monitor) {
    // A heap gives the fullest cells first without a sort that could not be cancelled.
    const auto isLater = [](const Cell& one, const Cell& other) {
        return one.rows != other.rows ? one.rows < other.rows : one > other;
    };
    std::vector<Cell> cells = table.cells;
    std::ranges::make_heap(cells, isLater);
    std::vector<std::int32_t> partners(table.secondTotals.size(), -1);
    std::vector<bool> isTaken(table.firstTotals.size());
    for (std::size_t left = std::min(partners.size(), isTaken.size()); left > 0 && !cells.empty();
         cells.pop_back()) {
        monitor.throwIfCancelled();
        std::ranges::pop_heap(cells, isLater);
        if (const Cell& cell = cells.back(); !isTaken[cell.first] && partners[cell.second] < 0) {
            isTaken[cell.first] = true;
            partners[cell.second] = cell.first;
            --left;
        }
    }
    return partners;
}

} // namespace

Labelling labellingOf(const DatasetInfo& dataset, std::span<const std::int32_t> labels, int k,
                      ClusterNames names) {
    return {dataset.sourceLabels(labels), k, std::move(names)};
}

Labelling labellingOf(const Annotation& values, const std::string& title, const Monitor& monitor) {
    constexpr std::size_t mostGroups = 5'000'000;
    Labelling labelling{std::vector<std::int32_t>(values.size(), -1)};
    // Groups are numbered as they turn up, and then again in their order.
    std::unordered_map<std::int64_t, std::int32_t> found;
    for (std::int64_t row = 0; row < values.size(); ++row) {
        if (row % (1 << 18) == 0)
            monitor.throwIfCancelled();
        if (values.isMissing(row))
            continue;
        labelling.labels[row] =
            found.try_emplace(keyOf(values, row, title), found.size()).first->second;
        if (found.size() > mostGroups)
            throw Error(title + " has millions of values, so it names rows and not groups.");
    }
    std::vector<std::pair<std::int64_t, std::int32_t>> sorted(found.begin(), found.end());
    std::ranges::sort(sorted);
    std::vector<std::int32_t> places(sorted.size());
    for (const auto& [key, group] : sorted) {
        places[group] = labelling.groups;
        labelling.names.emplace_hint(labelling.names.end(), labelling.groups++,
                                     values.type == Annotation::Type::Text ? values.categories[key]
                                                                           : std::to_string(key));
    }
    for (std::int32_t& label : labelling.labels)
        label = label < 0 ? label : places[label];
    return labelling;
}

Labelling labellingOf(RowSource& source, RowField field, const Monitor& monitor) {
    const std::int64_t rows = source.info().rows;
    const std::string title = '\'' + fieldName(source.info(), field) + '\'';
    requireMemory(12.0 * double(rows), "Reading " + title);
    return labellingOf(readSourceField(source, field), title, monitor);
}

void leaveOutGroup(Labelling& labelling, const std::string& name) {
    const auto found = std::ranges::find(labelling.names, name, &ClusterNames::value_type::second);
    if (found == labelling.names.end())
        return;
    const int gone = found->first;
    for (std::int32_t& label : labelling.labels)
        label = label == gone ? -1 : label - (label > gone ? 1 : 0);
    --labelling.groups;
    for (int group = gone; group < labelling.groups; ++group)
        labelling.names[group] = std::move(labelling.names[group + 1]);
    labelling.names.erase(labelling.groups);
}

std::vector<std::int32_t> labelsOfMatrix(const Labelling& labelling, const DatasetInfo& dataset) {
    std::vector<std::int32_t> labels = labelling.labels;
    dropRows(labels, dataset.rowsLeftOut);
    return labels;
}

std::int64_t CrossTable::at(int first, int second) const {
    const auto cell = std::ranges::lower_bound(cells, Cell{first, second, 0});
    return cell != cells.end() && cell->first == first && cell->second == second ? cell->rows : 0;
}

std::vector<std::int32_t> CrossTable::matchedOrder() const {
    std::vector<std::int32_t> order(partners.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::int32_t group) { return std::uint32_t(partners[group]); });
    return order;
}

std::string describeRows(const CrossTable& table, const std::string& first,
                         const std::string& second) {
    std::string text = formatCount(table.rows, "row") + " compared";
    const char* joint = "; left out: ";
    for (const auto& [rows, place] : {std::pair{table.onlyInFirst, " only in " + first},
                                      {table.onlyInSecond, " only in " + second},
                                      {table.inNeither, " in neither"}}) {
        if (rows > 0)
            text += std::exchange(joint, ", ") + formatCount(rows) + place;
    }
    return text;
}

CrossTable crossTabulate(const Labelling& first, const Labelling& second, const Monitor& monitor) {
    CrossTable table;
    countTotals(table, first, second, monitor);
    fillCells(table, first, second, monitor);
    table.adjustedRandIndex = table.rows > 0 ? adjustedRandIndex(table) : std::nan("");
    table.normalisedMutualInformation =
        table.rows > 0 ? normalisedMutualInformation(table) : std::nan("");
    table.partners = findPartners(table, monitor);
    return table;
}

} // namespace lloydscope
