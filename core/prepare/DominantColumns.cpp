#include "core/data/Format.h"
#include "core/data/RowSample.h"
#include "core/data/Text.h"
#include "core/prepare/Identifiers.h"
#include "core/prepare/Spelling.h"
#include "core/prepare/Warnings.h"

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

void warnOfDominantColumns(RowSource& source, DatasetInfo& info, const ColumnVariances& found,
                           const Monitor& monitor) {
    std::vector<std::pair<double, std::int32_t>> ranked;
    double total = 0;
    for (std::size_t index = 0; index < found.columns.size(); ++index) {
        if (found.variances[index] > 0)
            ranked.emplace_back(found.variances[index], found.columns[index]);
        total += found.variances[index];
    }
    if (ranked.size() < 2)
        return;
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<double, std::int32_t>::first);
    const std::vector<bool> isIdentifier = findIdentifiers(source, monitor);

    std::vector<std::string> names;
    std::string choice = info.recipe.columns;
    double held = 0;
    for (const auto& [variance, column] : ranked) {
        if (isIdentifier[column]) {
            names.push_back("'" + info.source.columnName(column) + "'");
            choice += (choice.empty() ? "!" : ",!") + spellName(info.source.columnName(column));
            held += variance;
        }
    }
    if (held >= 0.05 * total && names.size() < ranked.size()) {
        const bool isOne = names.size() == 1;
        info.warnings.push_back(formatText(
            "{}, but {} and not {}. Leave {} out (--columns {}).", holdShare(names, held / total),
            isOne ? "looks like an identifier" : "look like identifiers",
            isOne ? "a measurement" : "measurements", isOne ? "it" : "them", forShell(choice)));
    }

    // Of two columns, as on a map, one may well be several times as long.
    const double nearlyAll = ranked.size() == 2 ? 0.99 : 0.95;
    const std::size_t few = std::min<std::size_t>(5, ranked.size() / 2);
    names.clear();
    held = 0;
    while (names.size() < few && held < nearlyAll * total) {
        held += ranked[names.size()].first;
        names.push_back("'" + info.source.columnName(ranked[names.size()].second) + "'");
    }
    if (held >= nearlyAll * total) {
        info.warnings.push_back(holdShare(names, held / total) +
                                ", so the other columns hardly count. Give all columns the same "
                                "scale (--prepare standardize), or choose the ones that matter "
                                "(--columns).");
    }
}

} // namespace lloydscope::prepare
