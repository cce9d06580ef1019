#include "core/io/csv/Survey.h"

#include <cmath>
#include <numeric>

namespace lloydscope::csv {
namespace {

enum Statistic : std::size_t { Sum, Mean, Median, Deviation, Least, Most, Count, Other, Unknown };

const std::array<Words, Unknown> statisticLabels{
    Words{"total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt", "totale", "totaal",
          "somme"},
    Words{"mean", "average", "avg", "mittelwert", "moyenne"},
    Words{"median"},
    Words{"sd", "std", "stdev", "stddev", "stddeviation", "standarddeviation"},
    Words{"min", "minimum"},
    Words{"max", "maximum"},
    Words{"n", "count"},
    Words{"se", "sem", "cv", "var", "stderror", "variance"}};

using ColumnMoments = std::vector<std::array<Moments, 2>>;

struct LateRow {
    Record record;
    std::string label = {};   ///< Its first text, without punctuation.
    bool isCategory = false;  ///< Another row has that label too.
    bool isMisplaced = false; ///< The label stands where numbers belong.
    bool followsGap = false;
    bool hasNumber = false;
    bool isRemark = false; ///< It cannot be a row, not even one whose numbers are missing.
};

/// How likely an ordinary cell would be as near to a statistic as this one is, if it is that to
/// its printed digits. Where a label says so, it may be less exact.
std::optional<double> chanceOf(double value, Statistic statistic, const Moments& above,
                               bool isLabelled) {
    const auto [count, sum, squares, least, most] = above;
    double unit = 1;
    while (unit > 1e-7 && std::abs(std::remainder(value, unit)) > unit * 1e-4)
        unit /= 10;
    const double mean = sum / count;
    const double spread = std::sqrt(std::max(0.0, squares - sum * mean) / std::max(1.0, count - 1));
    const std::array<double, Other> meant{sum, mean, mean, spread, least, most, count};
    double slack = unit == 1 ? 0.5 : unit * (statistic == Sum ? std::sqrt(count) : 1);
    slack += statistic == Median ? spread : statistic == Deviation ? spread / count : 0;
    slack += isLabelled ? 1e-3 * std::abs(value) : 0;
    // A series that doubles ends in its sum too. A total may include what is not listed.
    const bool isBeyond = statistic == Sum && (value < least || value > most) && value != 2 * most;
    if (!(std::abs(value - meant.at(statistic)) <= slack) &&
        !(isLabelled && isBeyond && value > most))
        return std::nullopt;
    const double chance = std::min(1.0, 2 * slack / std::max(most - least, std::abs(value - mean)));
    return isBeyond ? chance / count / count : unit == 1 || statistic == Sum ? 1 : chance;
}

/// Whether a row holds a statistic. Without a label, chance must be ruled out.
bool holdsStatistic(const Record& row, Statistic statistic, const ColumnMoments& above,
                    bool isLabelled) {
    int cells = 0;
    int matches = 0;
    double chance = 1;
    for (std::size_t column = 0; column < above.size() && statistic < Other; ++column) {
        const Reading cell = readCell(row.at(column).raw);
        if (!cell.isNumber() || above[column][0].count < (isLabelled && statistic != Mean ? 1
                                                          : isLabelled                    ? 3
                                                                                          : 4))
            continue;
        auto match = chanceOf(cell.withPoint, statistic, above[column][0], isLabelled);
        match = match ? match : chanceOf(cell.withComma, statistic, above[column][1], isLabelled);
        ++cells;
        matches += match ? 1 : 0;
        chance *= match.value_or(1);
    }
    // Beside sums there are often rates.
    if (isLabelled)
        return matches > 0 && (statistic == Sum ? 3 : 2) * matches >= cells;
    return chance < 2e-4 && (statistic == Sum ? 2 * matches > cells : matches == cells);
}

/// Whether all these rows summarise those above. That takes 4 points: neither a word nor a mean
/// has them alone, since ratings are called average and gaps are filled with means. Words that no
/// value bears out need 6.
bool areSummaries(std::span<const LateRow> rows, const ColumnMoments& above, bool hasNames) {
    std::array<int, Unknown> points{};
    bool isAnySure = false;
    bool takesAny = false; // Below statistics, a few more may have any name.
    for (const LateRow& row : rows) {
        const bool isFirst = &row == rows.data();
        if (!isFirst && (row.isRemark || !row.hasNumber))
            continue;
        const auto isCalled = [&](Words words) {
            return !row.isCategory && isAnyOf(row.label, words);
        };
        auto statistic =
            Statistic(std::ranges::find_if(statisticLabels, isCalled) - statisticLabels.begin());
        const bool isWord = !row.isCategory && (!hasDigit(row.label) || row.label.ends_with('%'));
        int score = 0;
        if (statistic != Unknown) {
            // The short labels are also names and codes.
            const bool isShort = statistic == Count || (statistic > Mean && row.label.size() <= 3);
            const bool isSure =
                row.isMisplaced || holdsStatistic(row.record, statistic, above, true);
            score = (isShort ? 1 : 3) + (isSure || (!isShort && row.followsGap) ? 1 : 0);
            isAnySure |= isSure || row.followsGap;
            takesAny |= statistic != Sum;
        }
        for (const Statistic each : {Sum, Mean, Deviation}) {
            if (statistic == Unknown && holdsStatistic(row.record, each, above, false)) {
                statistic = each;
                score = each == Sum || (isWord && (hasNames || row.followsGap)) ? 4 : 3;
                isAnySure = true;
                takesAny |= !isFirst;
            }
        }
        if (isFirst ? score < 2 : score == 0 && !(takesAny && isWord))
            return false;
        if (statistic != Unknown)
            points.at(statistic) = score;
    }
    return std::reduce(points.begin(), points.end()) >= (isAnySure ? 4 : 6);
}

std::vector<LateRow> lateRowsOf(Splitter splitter, const Dialect& dialect) {
    std::vector<LateRow> rows;
    std::map<std::string, int> uses;
    bool followsGap = false;
    for (Record record; splitter.next(record);) {
        followsGap |= record.extent() == 0;
        if (record.extent() == 0 || !dialect.isRow(record))
            continue;
        const std::size_t first = record.firstOf(&Reading::isText);
        const std::string_view text = record.at(first).raw;
        LateRow row{record, std::string(text.substr(0, text.find('(')))};
        std::erase_if(row.label, [](char each) {
            return each == ' ' || each == '.' || each == ':' || each == '_';
        });
        ++uses[row.label];
        row.isMisplaced = !text.empty() && (first >= dialect.width || !dialect.isText[first]);
        row.followsGap = followsGap;
        row.hasNumber = record.firstOf(&Reading::isNumber) < record.cells.size();
        const bool isProse = text.find(':') != text.npos || std::ranges::count(text, ' ') > 1;
        const bool goesOn = !rows.empty() && rows.back().isRemark;
        row.isRemark =
            row.hasNumber
                ? followsGap && record.cells.size() != dialect.width && (row.isMisplaced || goesOn)
                : !text.empty() && (goesOn || row.isMisplaced || (followsGap && isProse) ||
                                    record.cells.size() < dialect.usualExtent);
        followsGap &= row.isRemark || !row.hasNumber;
        rows.push_back(std::move(row));
    }
    for (LateRow& row : rows)
        row.isCategory = !row.label.empty() && uses[row.label] > 1;
    return rows;
}

} // namespace

bool isCalledTotal(std::string_view label) {
    return isAnyOf(label, statisticLabels[Sum]);
}

Sighting footerOf(Splitter splitter, const Dialect& dialect,
                  const std::vector<ColumnTally>& columns) {
    const std::vector<LateRow> rows = lateRowsOf(splitter, dialect);
    const bool hasNames = std::ranges::count(dialect.isText, true) > 0;
    ColumnMoments above(columns.size());
    std::ranges::transform(columns, above.begin(), &ColumnTally::moments);
    auto left = std::ranges::count_if(
        rows, [](const LateRow& row) { return row.hasNumber && !row.isRemark; });
    std::size_t start = 0;
    for (; start < rows.size(); ++start) {
        const LateRow& row = rows[start];
        if (start > 0 && left <= 12 &&
            areSummaries(std::span(rows).subspan(start), above, hasNames))
            break;
        left -= row.hasNumber && !row.isRemark ? 1 : 0;
        for (std::size_t column = 0; column < std::min(above.size(), row.record.cells.size());
             ++column) {
            if (const Reading cell = readCell(row.record.cells[column].raw); cell.isNumber()) {
                above[column][0].add(cell.withPoint);
                above[column][1].add(cell.withComma);
            }
        }
    }
    // Remarks belong to it, and so does a heading that stands apart from the rows.
    while (start > 0 &&
           (rows[start - 1].isRemark ||
            (start < rows.size() && rows[start - 1].followsGap && !rows[start - 1].hasNumber)))
        --start;
    Sighting footer;
    if (start > 0 && start < rows.size())
        footer.see(rows[start].record.line, rows[start].record.raw,
                   std::int64_t(rows.size() - start));
    return footer;
}

} // namespace lloydscope::csv
