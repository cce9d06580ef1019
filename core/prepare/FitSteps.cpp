#include "core/prepare/Steps.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/ColumnMoments.h"
#include "core/prepare/Exponential.h"
#include "core/prepare/Harmony.h"
#include "core/prepare/Pca.h"
#include "core/prepare/VariableGenes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope::prepare {
namespace {

using Arrays = decltype(FittedStep::arrays);

/// Roughly how many passes over the source the fitting of a step takes.
double costOf(const StepSpec& spec) {
    using enum StepSpec::Kind;
    return spec.kind == Pca || spec.kind == Harmony                           ? 3
           : spec.kind == Top || spec.kind == Hvg || spec.kind == Standardize ? 1
                                                                              : 0.01;
}

class Fitter {
public:
    Fitter(PreparedRows& rows, DatasetInfo& info, std::vector<double> totals)
        : m_rows(rows), m_stage(rows.stage()), m_info(info), m_totals(std::move(totals)) {}

    void fit(const StepSpec& spec, Monitor& monitor) {
        using enum StepSpec::Kind;
        FittedStep step{spec.name, {}};
        if (spec.kind == Normalize)
            step.arrays = fitNormalize(monitor);
        else if (spec.kind == Top)
            step.arrays = fitTop(spec, monitor);
        else if (spec.kind == Hvg)
            step.arrays = fitVariableGenes(spec, monitor);
        else if (spec.kind == Harmony)
            step.arrays = fitHarmony(spec, m_rows, monitor);
        else if (spec.kind == Standardize)
            step.arrays = fitStandardize(monitor);
        else if (spec.kind == Pca)
            step.arrays = fitComponents(spec, monitor);
        m_totals = std::vector<double>();
        if (spec.kind != Top)
            m_moments.reset();
        m_rows.append(step);
        m_info.preparation.steps.push_back(std::move(step));
    }

    const std::optional<ColumnVariances>& beforePca() const { return m_beforePca; }

private:
    /// Of the rows as `work`, or its `twin` on the GPU, leaves them. Both may be empty.
    ColumnMoments measure(std::span<const double> background, const BatchWork& work,
                          const DeviceStep& twin, std::span<const std::int64_t> sample,
                          Monitor& monitor) const {
        const Lanes lanes = Lanes::of(m_rows.rows(), std::ssize(m_info.preparation.columns),
                                      double(m_stage.width()) * ColumnMoments::bytesPerColumn);
        std::vector parts(lanes.count, ColumnMoments(background));
        if (DeviceSource* device = m_rows.device()) {
            DevicePass pass = m_rows.devicePass(sample);
            pass.background = background;
            if (twin)
                pass.steps.push_back(twin);
            const std::vector<ColumnSums> sums = device->measure(pass, lanes, monitor);
            const std::int64_t rows = sample.empty() ? m_rows.rows() : std::ssize(sample);
            for (int lane = 0; lane < lanes.count; ++lane) {
                parts[lane] = {std::span(sums).subspan(lane * background.size(), background.size()),
                               lane == 0 ? rows : 0};
            }
        } else {
            const auto add = [&](RowBatch& batch) { parts[batch.lane].add(batch); };
            m_rows.read({.rows = m_rows.all(),
                         .chosen = sample,
                         .lanes = lanes,
                         .work = work,
                         .collect = add},
                        monitor);
        }
        for (const ColumnMoments& part : std::span(parts).subspan(1))
            parts.front().merge(part);
        return std::move(parts.front());
    }

    /// Of all rows, or only of the source rows of a `sample`.
    ColumnMoments& moments(Monitor& monitor, std::span<const std::int64_t> sample = {}) {
        if (m_moments && sample.empty())
            return *m_moments;
        ColumnMoments& found =
            m_moments.emplace(measure(m_stage.background, {}, {}, sample, monitor));
        for (int column = 0; column < m_stage.width(); ++column) {
            if (found.gaps(column) > 0 || !std::isfinite(found.variance(column))) {
                throw Error(m_stage.place(column) +
                            " holds values too large to square. Scale them down or, if they mark "
                            "gaps, leave their rows out ⟦option where⟧.");
            }
        }
        return found;
    }

    Arrays fitNormalize(Monitor& monitor) {
        if (m_totals.empty()) {
            m_totals.resize(m_rows.rows());
            const bool isZero = m_stage.hasZeroBackground();
            const auto addUp = [&](RowBatch& batch) {
                if (!isZero)
                    batch.makeDense(m_stage.background);
                for (std::int64_t row = 0; row < batch.rows(); ++row)
                    m_totals[batch.first + row] = batch.total(row);
            };
            m_rows.read({.rows = m_rows.all(), .work = addUp}, monitor);
        }
        if (const auto zeros = std::ranges::count(m_totals, 0.0); zeros > 0) {
            m_info.warnings.push_back(
                formatText("The step normalize leaves {} of zeros unchanged, which may draw a "
                           "cluster of {} own. Leave such rows out ⟦option where total>0⟧.",
                           formatCount(zeros, "row"), zeros == 1 ? "its" : "their"));
        }
        std::erase_if(m_totals, [](double total) { return total <= 0 || std::isinf(total); });
        if (m_totals.empty())
            return {{"total", {1.0}}};
        const auto upper = m_totals.begin() + std::ssize(m_totals) / 2;
        std::ranges::nth_element(m_totals, upper);
        const double lower =
            m_totals.size() % 2 == 1 ? *upper : *std::max_element(m_totals.begin(), upper);
        return {{"total", {std::midpoint(lower, *upper)}}};
    }

    /// Ascending. A tie goes to the earlier one.
    std::vector<std::int32_t> bestColumns(const StepSpec& spec,
                                          const std::vector<double>& scores) const {
        std::vector<std::int32_t> columns(m_stage.width());
        std::iota(columns.begin(), columns.end(), 0);
        std::ranges::stable_sort(columns, std::greater(),
                                 [&](int column) { return scores[column]; });
        columns.resize(spec.countUpTo(m_stage.width()));
        std::ranges::sort(columns);
        return columns;
    }

    Arrays fitTop(const StepSpec& spec, Monitor& monitor) {
        ColumnMoments& found = moments(monitor);
        std::vector<double> variances(m_stage.width());
        for (int column = 0; column < m_stage.width(); ++column)
            variances[column] = found.variance(column);
        const std::vector<std::int32_t> columns = bestColumns(spec, variances);
        found.keep(columns);
        return {{"columns", std::vector<double>(columns.begin(), columns.end())}};
    }

    Arrays fitVariableGenes(const StepSpec& spec, Monitor& monitor) const {
        static constexpr double largest = 50;
        const auto undoLogarithms = [&](auto& values) {
            if (std::ranges::any_of(values,
                                    [](double value) { return value < 0 || value > largest; })) {
                throw Error(formatText("The step {} needs the logarithms of counts, which lie "
                                       "between 0 and 50. Put normalize,log1p right before it, or "
                                       "use top ⟦option prepare⟧.",
                                       spec.name));
            }
            for (double& value : values)
                value = exponential(value) - 1;
        };
        std::vector<double> background = m_stage.background;
        undoLogarithms(background);
        const auto work = [&](RowBatch& batch) {
            batch.areCounts = false;
            undoLogarithms(batch.values);
        };
        const auto twin = [](DeviceBatch& batch) { batch.undoLogarithms(largest); };
        const std::vector<std::int32_t> columns = bestColumns(
            spec, dispersionScores(measure(background, work, twin, {}, monitor), m_stage.width()));
        return {{"columns", std::vector<double>(columns.begin(), columns.end())}};
    }

    Arrays fitStandardize(Monitor& monitor) {
        const ColumnMoments& found = moments(monitor);
        std::vector<double> means(m_stage.width());
        std::vector<double> deviations(m_stage.width());
        for (int column = 0; column < m_stage.width(); ++column) {
            means[column] = found.mean(column);
            deviations[column] = std::sqrt(found.variance(column));
        }
        if (m_stage.areComponents)
            silenceRounding(deviations);
        return {{"mean", means}, {"deviation", deviations}};
    }

    /// Components beyond the rank of the data hold only the rounding of the others to float32,
    /// which must not get the weight of a real one.
    void silenceRounding(std::vector<double>& deviations) {
        const double limit = 1e-6 * std::ranges::max(deviations);
        std::vector<std::string> names;
        for (int column = 0; column < m_stage.width(); ++column) {
            if (deviations[column] > 0 && deviations[column] < limit) {
                deviations[column] = 0;
                names.push_back(m_stage.name(column));
            }
        }
        if (!names.empty()) {
            m_info.warnings.push_back(
                formatText("The step standardize makes 0 of {}, as so little variance cannot be "
                           "told from rounding.",
                           formatList(names)));
        }
    }

    double totalVariance(const ColumnMoments& found) const {
        double total = 0;
        for (int column = 0; column < m_stage.width(); ++column)
            total += found.variance(column);
        return total;
    }

    /// The source rows that pca is fitted to, or none for all. The moments become theirs.
    std::vector<std::int64_t> sampleForPca(Monitor& monitor) {
        Monitor ofAll(monitor, 0, 0.8);
        ColumnMoments all = moments(ofAll);
        const std::int64_t rows = rowsForPca(m_rows.rows(), m_stage.width());
        if (rows == m_rows.rows())
            return {};
        std::vector<std::int64_t> sample = sampleRows(m_rows.rows(), rows);
        for (std::int64_t& row : sample)
            row = m_info.sourceRow(row);
        // A few far rows can make a component, which a sample would lack or overrate.
        Monitor ofSample(monitor, 0.8, 0.2);
        const double total = totalVariance(all);
        if (std::abs(totalVariance(moments(ofSample, sample)) - total) <= total / 100)
            return sample;
        m_moments = std::move(all);
        return {};
    }

    /// A column's origin is its background if that is most of its values, which keeps it sparse,
    /// and else its mean. Either lies within a deviation of the mean, so float32 costs no digits.
    Arrays fitComponents(const StepSpec& spec, Monitor& monitor) {
        Monitor measuring(monitor, 0, 0.25);
        const std::vector<std::int64_t> sample = sampleForPca(measuring);
        const ColumnMoments& found = moments(measuring);
        const std::int64_t rows = found.rows();
        const int width = m_stage.width();
        std::vector<double> origin(width);
        std::vector<double> variances(width);
        std::vector<std::int64_t> counts(width);
        for (int column = 0; column < width; ++column) {
            const bool isSparse = 2 * found.foreground(column) < rows;
            origin[column] = isSparse ? m_stage.background[column] : found.mean(column);
            counts[column] = isSparse ? found.foreground(column) : rows;
            variances[column] = found.variance(column);
        }
        if (!m_stage.areComponents)
            m_beforePca = ColumnVariances{m_stage.columns, variances};

        const int count = spec.countUpTo(double(std::min<std::int64_t>(rows, width)));
        if (count < spec.number) {
            m_info.warnings.push_back(formatText(
                "{} gives only {}, as it has {} of {}.", spec.name, formatCount(count, "component"),
                formatCount(rows, "row"), formatCount(width, "column")));
        }
        Monitor fitting(monitor, 0.25, 0.75);
        const double largest = std::ranges::max(variances);
        // Narrow rows are cheap when dense, and are solved directly, which takes float64.
        const bool mayBeSparse =
            width > std::max(200, 2 * count + 32) && largest > 1e-15 && largest < 1e15;
        Pca pca = fitPca(m_rows, sample, origin, counts, mayBeSparse, count, fitting);
        std::vector<double> offsets(count);
        for (std::int64_t component = 0; component < count; ++component) {
            offsets[component] = std::inner_product(
                pca.mean.begin(), pca.mean.end(), pca.components.begin() + component * width, 0.0);
        }
        Arrays arrays{{"origin", origin}, {"offset", offsets}, {"variance", pca.variances}};
        arrays["total_variance"] = {std::accumulate(variances.begin(), variances.end(), 0.0)};
        arrays["components"] = std::move(pca.components);
        return arrays;
    }

    PreparedRows& m_rows;
    const Stage& m_stage;
    DatasetInfo& m_info;
    // What is known of the rows at this stage, and saves a pass.
    std::vector<double> m_totals;
    std::optional<ColumnMoments> m_moments;
    std::optional<ColumnVariances> m_beforePca;
};

} // namespace

std::optional<ColumnVariances> fitSteps(PreparedRows& rows, DatasetInfo& info,
                                        std::vector<double> totals, Monitor& monitor) {
    const std::vector<StepSpec> specs = stepsOf(info.recipe);
    double cost = 0;
    for (const StepSpec& spec : specs)
        cost += costOf(spec);
    Fitter fitter(rows, info, std::move(totals));
    for (double done = 0; const StepSpec& spec : specs) {
        Monitor part(monitor, done / cost, costOf(spec) / cost);
        fitter.fit(spec, part);
        done += costOf(spec);
    }
    return fitter.beforePca();
}

} // namespace lloydscope::prepare
