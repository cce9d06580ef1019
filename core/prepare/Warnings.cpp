#include "core/prepare/Warnings.h"

#include "core/base/Text.h"
#include "core/prepare/ColumnRoles.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/Shift.h"
#include "core/prepare/Spelling.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace lloydscope {
namespace prepare {
namespace {

/// "'a' and 'b' hold 97 % of the variance"
std::string holdShare(const std::vector<std::string>& names, double share) {
    return formatText("{} {} {} % of the variance", formatList(names),
                      names.size() == 1 ? "holds" : "hold",
                      share > 0.995 ? "over 99" : formatText("{:.0f}", 100 * share));
}

/// Over a fixed sample of a large matrix.
std::vector<double> columnVariances(const Matrix& matrix, const Monitor& monitor) {
    const auto rows = sampleRows(matrix.rows, std::clamp((1 << 22) / matrix.columns, 200, 1 << 17));
    std::vector<double> sums(matrix.columns);
    std::vector<double> squares(matrix.columns);
    const std::vector<double> pivot = matrix.slice(rows[0], 1).toDoubles();
    RowReader<double> reader(matrix);
    for (const std::int64_t row : rows) {
        monitor.throwIfCancelled();
        const double* values = reader[row];
        for (int column = 0; column < matrix.columns; ++column) {
            const double difference = values[column] - pivot[column];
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

bool declaresTotals(const DatasetInfo& info) {
    return info.source.subject == Subject::Cells || info.source.subject == Subject::Spectra;
}

bool hasStep(const DatasetInfo& info, StepSpec::Kind kind) {
    return std::ranges::any_of(info.preparation.steps,
                               [&](const FittedStep& step) { return specOf(step).kind == kind; });
}

double squaredLength(std::span<const double> values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// A sample of labelled rows, and the means of its clusters.
struct Groups {
    Matrix matrix;
    std::vector<std::int64_t> rows;
    std::vector<std::int32_t> labels;
    std::vector<double> sizes;
    std::vector<double> mean;
    /// Each cluster's mean, less `mean`.
    std::vector<std::vector<double>> offsets;

    Groups(const Matrix& of, std::span<const std::int32_t> all)
        : matrix(of),
          rows(sampleRows(of.rows, std::clamp((1 << 23) / of.columns, 500, 50'000))),
          mean(of.columns) {
        std::map<std::int32_t, std::int32_t> numbers;
        for (const std::int64_t row : rows)
            labels.push_back(numbers.emplace(all[row], std::int32_t(numbers.size())).first->second);
        sizes.resize(numbers.size());
        offsets.assign(numbers.size(), mean);
        for (std::size_t index = 0; index < rows.size(); ++index) {
            ++sizes[labels[index]];
            addRow(offsets[labels[index]], index, 1);
            addRow(mean, index, 1 / double(rows.size()));
        }
        for (std::size_t group = 0; group < sizes.size(); ++group) {
            for (int column = 0; column < matrix.columns; ++column)
                offsets[group][column] = offsets[group][column] / sizes[group] - mean[column];
        }
    }

    void addRow(std::vector<double>& sum, std::size_t index, double weight) const {
        const std::vector<double> row = matrix.slice(rows[index], 1).toDoubles();
        for (int column = 0; column < matrix.columns; ++column)
            sum[column] += weight * row[column];
    }
};

/// How one number per sampled row goes with the clusters.
struct Trend {
    double mean = 0;
    std::vector<double> offsets;
    /// The share of its variance that lies between the clusters.
    double between = 0;
    /// How a row changes with it, within a cluster.
    std::vector<double> slope;

    Trend(const Groups& groups, std::span<const double> values)
        : mean(std::accumulate(values.begin(), values.end(), 0.0) / double(values.size())),
          offsets(groups.sizes.size()),
          slope(groups.mean.size()) {
        double all = 0;
        for (std::size_t index = 0; index < values.size(); ++index) {
            const std::int32_t group = groups.labels[index];
            offsets[group] += (values[index] - mean) / groups.sizes[group];
            all += (values[index] - mean) * (values[index] - mean);
        }
        double within = 0;
        for (std::size_t index = 0; index < values.size(); ++index) {
            const double rest = values[index] - mean - offsets[groups.labels[index]];
            within += rest * rest;
            groups.addRow(slope, index, rest);
        }
        for (double& each : slope)
            each = within > 0 ? each / within : 0;
        between = all > 0 ? 1 - within / all : 0;
    }

    /// The share of the differences between the clusters that a slope accounts for.
    double explains(const Groups& groups, std::span<const double> by) const {
        double all = 0;
        double rest = 0;
        for (std::size_t group = 0; group < offsets.size(); ++group) {
            all += groups.sizes[group] * squaredLength(groups.offsets[group]);
            for (std::size_t column = 0; column < by.size(); ++column) {
                const double miss = groups.offsets[group][column] - offsets[group] * by[column];
                rest += groups.sizes[group] * miss * miss;
            }
        }
        return all > 0 ? 1 - rest / all : 0;
    }
};

/// The share of the clusters' differences that follows the totals; 0 if it may be by chance.
///
/// Tight clusters always differ in their totals, so that alone means nothing. Clusters merely
/// follow the totals if their means differ mostly as rows within one cluster do when their totals
/// differ.
double shareByTotals(const DatasetInfo& info, const Groups& groups, const Trend& trend) {
    if (trend.between < 0.5)
        return 0;
    const double byTrend = trend.explains(groups, trend.slope);
    // Raw rows that differ only in size are multiples of their mean.
    std::vector<double> profile = info.shift;
    std::ranges::transform(profile, groups.mean, profile.begin(), std::plus());
    const double sum = std::accumulate(profile.begin(), profile.end(), 0.0);
    const bool isRaw = info.preparation.steps.empty() && sum > 0;
    for (double& each : profile)
        each = isRaw ? each / trend.mean : 0;
    const double bySize = trend.explains(groups, profile);
    if (declaresTotals(info))
        return std::max(byTrend, bySize);

    // Any other matrix may just have one large column, or blobs in a line.
    const auto [least, most] = std::ranges::minmax(trend.slope);
    if (isRaw && std::max(most * most, least * least) > 0.9 * squaredLength(trend.slope))
        return 0;
    const auto k = double(groups.sizes.size());
    const bool hasGaps = (1 - trend.between) * k * k < 0.2;
    const bool isFlat = squaredLength(groups.mean) * double(profile.size()) < 1.02 * sum * sum;
    if (hasGaps)
        return bySize >= 0.8 && !isFlat ? bySize : 0;
    return std::max(byTrend, bySize >= 0.6 ? bySize : 0);
}

} // namespace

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

void warnOfDominantColumns(RowSource& source, Dataset& dataset, ColumnVariances found,
                           const Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    if (found.variances.empty())
        found.variances = columnVariances(dataset.matrix.view(), monitor);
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
        info.warnings.push_back(
            formatText("{}, but {} and not {}. Leave {} out ⟦option columns {}⟧.",
                       holdShare(names, held / total),
                       isOne ? "looks like an identifier" : "look like identifiers",
                       isOne ? "a measurement" : "measurements", isOne ? "it" : "them", choice));
    }

    names.clear();
    held = 0;
    for (std::size_t rank = 0, few = countDominant(ranked); rank < few; ++rank) {
        held += ranked.variances[rank];
        names.push_back("'" + info.source.columnName(ranked.columns[rank]) + "'");
    }
    // A cloud may be as long as a road, and scaling would only distort it.
    const bool isCloud = std::ranges::all_of(ranked.columns, [&](int column) {
        const std::string name = info.source.columnName(column);
        return name == "x" || name == "y" || name == "z";
    });
    if (!names.empty() && 2 * names.size() <= ranked.columns.size() && !isCloud) {
        info.warnings.push_back(
            holdShare(names, held / total) +
            ", so the other columns hardly count. Give all columns the same scale ⟦option prepare "
            "standardize⟧, or choose the ones that matter ⟦option columns⟧.");
    }
}

bool mayHaveTotals(const DatasetInfo& info) {
    // Brightness is a part of a photograph's colours.
    const std::vector<std::string>& names = info.source.columnNames;
    if (names.size() <= 4 && std::ranges::count(names, "green") > 0 && !info.source.grid().empty())
        return false;
    const std::size_t fewest = declaresTotals(info)                    ? 3
                               : info.source.subject == Subject::Table ? 16
                                                                       : 8;
    return info.preparation.columns.size() >= fewest;
}

void dropMeaninglessTotals(Dataset& dataset) {
    const DatasetInfo& info = dataset.info;
    double sum = 0;
    double size = 0;
    for (const std::int64_t row : sampleRows(std::ssize(dataset.rowTotals), 20'000)) {
        sum += dataset.rowTotals[row];
        size += std::abs(dataset.rowTotals[row]);
    }
    // Noise makes some totals of dark pixels negative; in an embedding half of them are.
    // Spectra in decibels have none but negative ones.
    const bool isSpectra = info.source.subject == Subject::Spectra;
    const bool haveOneSign = (isSpectra ? std::abs(sum) : sum) > 0.9 * size && std::isfinite(size);
    // Far from zero lie spectra on a pedestal, but in an unknown matrix places and times.
    const bool isShifted = info.preparation.steps.empty() && !isUnshifted(info);
    if (!haveOneSign || (isShifted && !declaresTotals(info)))
        dataset.rowTotals = std::vector<float>();
}

} // namespace prepare

std::string totalsWarning(const Dataset& dataset, std::span<const std::int32_t> labels) {
    using namespace prepare;
    using enum StepSpec::Kind;
    const DatasetInfo& info = dataset.info;
    const Matrix matrix = dataset.matrix.view();
    const bool hasOwnUnits = info.source.subject == Subject::Table && hasStep(info, Standardize);
    if (matrix.rows == 0 || std::ssize(dataset.rowTotals) != matrix.rows ||
        std::ssize(labels) != matrix.rows || hasOwnUnits || hasStep(info, Normalize) ||
        hasStep(info, Unit))
        return {};
    const Groups groups(matrix, labels);
    if (groups.sizes.size() < 2 || groups.rows.size() < 5 * groups.sizes.size())
        return {};

    std::vector<double> totals(groups.rows.size());
    std::ranges::transform(groups.rows, totals.begin(),
                           [&](std::int64_t row) { return dataset.rowTotals[row]; });
    const Trend trend(groups, totals);
    double share = shareByTotals(info, groups, trend);
    if ((hasStep(info, Log1p) || hasStep(info, Log10)) && trend.mean > 0) {
        for (double& total : totals)
            total = std::max(0.0, 100 * total / trend.mean);
        kernels().logarithms(totals.data(), std::ssize(totals), 1, 1);
        share = std::max(share, shareByTotals(info, groups, Trend(groups, totals)));
    }
    if (!(share >= 0.5))
        return {};

    const Subject subject = info.source.subject;
    const std::string& steps = info.recipe.prepare;
    const std::string more = !steps.empty()              ? ',' + steps
                             : subject == Subject::Cells ? ",log1p"
                                                         : "";
    // The step normalize would refuse such rows.
    const bool hasNegative = std::ranges::min(dataset.rowTotals) < 0;
    return formatText("The clusters mostly follow the row totals{}, which account for {:.0f} % of "
                      "their differences. To cluster by proportions, scale the rows to one size "
                      "first ⟦option prepare {}{}⟧.",
                      subject == Subject::Cells     ? " (sequencing depth)"
                      : subject == Subject::Spectra ? " (brightness)"
                                                    : "",
                      100 * share, hasNegative ? "unit" : "normalize", more);
}

} // namespace lloydscope
