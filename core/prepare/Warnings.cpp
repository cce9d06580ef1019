#include "core/data/Format.h"
#include "core/data/RowSample.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/Warnings.h"

#include <cmath>

// Tight clusters always differ in their totals, so that alone means nothing. Clusters merely follow
// the totals if their means differ mostly as rows within one cluster do when their totals differ.
namespace lloydscope {
namespace {

bool declaresTotals(const DatasetInfo& info) {
    return info.source.subject == Subject::Cells || info.source.subject == Subject::Spectra;
}

bool hasStep(const DatasetInfo& info, std::string_view name) {
    return std::ranges::count(info.preparation.steps, name, &FittedStep::name) > 0;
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
        const float* row = matrix.row(rows[index]);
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

bool prepare::mayHaveTotals(const DatasetInfo& info) {
    const std::size_t fewest = declaresTotals(info)                    ? 3
                               : info.source.subject == Subject::Table ? 16
                                                                       : 8;
    return info.preparation.columns.size() >= fewest;
}

void prepare::keepTellingTotals(Dataset& dataset) {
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
    const bool isShifted =
        info.preparation.steps.empty() && std::ranges::count(info.shift, 0.0) < info.columns();
    if (!haveOneSign || (isShifted && !declaresTotals(info)))
        dataset.rowTotals = std::vector<float>();
}

std::string totalsWarning(const Dataset& dataset, std::span<const std::int32_t> labels) {
    const DatasetInfo& info = dataset.info;
    const Matrix matrix = dataset.matrix.view();
    const bool hasOwnUnits = info.source.subject == Subject::Table && hasStep(info, "standardize");
    if (matrix.rows == 0 || std::ssize(dataset.rowTotals) != matrix.rows ||
        std::ssize(labels) != matrix.rows || hasOwnUnits || hasStep(info, "normalize") ||
        hasStep(info, "unit"))
        return {};
    const Groups groups(matrix, labels);
    if (groups.sizes.size() < 2 || groups.rows.size() < 5 * groups.sizes.size())
        return {};

    std::vector<double> totals(groups.rows.size());
    std::ranges::transform(groups.rows, totals.begin(),
                           [&](std::int64_t row) { return dataset.rowTotals[row]; });
    const Trend trend(groups, totals);
    double share = shareByTotals(info, groups, trend);
    if ((hasStep(info, "log1p") || hasStep(info, "log10")) && trend.mean > 0) {
        for (double& total : totals)
            total = std::max(0.0, 100 * total / trend.mean);
        prepare::kernels().logarithms(totals.data(), std::ssize(totals), 1, 1);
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
                      "first (--prepare {}{}).",
                      subject == Subject::Cells     ? " (sequencing depth)"
                      : subject == Subject::Spectra ? " (brightness)"
                                                    : "",
                      100 * share, hasNegative ? "unit" : "normalize", more);
}

} // namespace lloydscope
