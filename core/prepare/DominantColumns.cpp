#include "core/data/Format.h"
#include "core/data/RowSample.h"
#include "core/data/Text.h"
#include "core/prepare/Identifiers.h"
#include "core/prepare/Spelling.h"
#include "core/prepare/Warnings.h"

#include <numeric>

namespace lloydscope::prepare {
namespace {

/// "'a' and 'b' hold 97 % of the variance"
std::string holdShare(const std::vector<std::string>& names, double share) {
    return formatText("{} {} {} % of the variance", formatList(names),
                      names.size() == 1 ? "holds" : "hold",
                      share > 0.995 ? "over 99" : formatText("{:.0f}", 100 * share));
}

} // namespace

std::vector<double> columnVariances(const Matrix& matrix, const Monitor& monitor) {
    const auto rows = sampleRows(matrix.rows, std::clamp((1 << 22) / matrix.columns, 200, 1 << 17));
    std::vector<double> sums(matrix.columns);
    std::vector<double> squares(matrix.columns);
    const float* pivot = matrix.row(rows[0]);
    for (const std::int64_t row : rows) {
        monitor.throwIfCancelled();
        for (int column = 0; column < matrix.columns; ++column) {
            const double difference = double(matrix.row(row)[column]) - pivot[column];
            sums[column] += difference;
            squares[column] += difference * difference;
        }
    }
    const auto count = double(rows.size());
    for (int column = 0; column < matrix.columns; ++column)
        squares[column] =
            std::max(0.0, squares[column] - sums[column] * sums[column] / count) / count;
    return squares;
}

ColumnVariances rankedByVariance(const ColumnVariances& all) {
    std::vector<std::size_t> order(all.columns.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t index) { return !(all.variances[index] > 0); });
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t index) { return all.variances[index]; });
    ColumnVariances ranked;
    for (const std::size_t index : order) {
        ranked.columns.push_back(all.columns[index]);
        ranked.variances.push_back(all.variances[index]);
    }
    return ranked;
}

std::size_t countDominant(const ColumnVariances& ranked) {
    const std::vector<double>& variances = ranked.variances;
    // Of two columns, as on a map, one may well be several times as long.
    const double nearlyAll = (variances.size() == 2 ? 0.99 : 0.95) *
                             std::accumulate(variances.begin(), variances.end(), 0.0);
    double held = 0;
    for (std::size_t count = 1; count <= std::min<std::size_t>(5, 2 * variances.size() / 3);
         ++count) {
        held += variances[count - 1];
        if (held >= nearlyAll)
            return count;
    }
    return 0;
}

void warnOfDominantColumns(RowSource& source, DatasetInfo& info, const ColumnVariances& found,
                           const Monitor& monitor) {
    const ColumnVariances ranked = rankedByVariance(found);
    if (ranked.columns.size() < 2)
        return;
    const double total = std::accumulate(found.variances.begin(), found.variances.end(), 0.0);
    const std::vector<bool> isIdentifier = findIdentifiers(source, monitor);

    std::vector<std::string> names;
    std::string choice = info.recipe.columns;
    double held = 0;
    for (std::size_t rank = 0; rank < ranked.columns.size(); ++rank) {
        if (const std::int32_t column = ranked.columns[rank]; isIdentifier[column]) {
            names.push_back("'" + info.source.columnName(column) + "'");
            choice += (choice.empty() ? "!" : ",!") + spellName(info.source.columnName(column));
            held += ranked.variances[rank];
        }
    }
    if (held >= 0.05 * total && names.size() < ranked.columns.size()) {
        const bool isOne = names.size() == 1;
        info.warnings.push_back(formatText(
            "{}, but {} and not {}. Leave {} out (--columns {}).", holdShare(names, held / total),
            isOne ? "looks like an identifier" : "look like identifiers",
            isOne ? "a measurement" : "measurements", isOne ? "it" : "them", forShell(choice)));
    }

    names.clear();
    held = 0;
    for (std::size_t rank = 0, few = countDominant(ranked); rank < few; ++rank) {
        held += ranked.variances[rank];
        names.push_back("'" + info.source.columnName(ranked.columns[rank]) + "'");
    }
    if (!names.empty() && 2 * names.size() <= ranked.columns.size()) {
        info.warnings.push_back(holdShare(names, held / total) +
                                ", so the other columns hardly count. Give all columns the same "
                                "scale (--prepare standardize), or choose the ones that matter "
                                "(--columns).");
    }
}

} // namespace lloydscope::prepare
