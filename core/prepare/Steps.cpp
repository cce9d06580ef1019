#include "core/prepare/Steps.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/prepare/Panel.h"
#include "core/prepare/Recentre.h"
#include "core/prepare/StepList.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace lloydscope::prepare {
namespace {

[[noreturn]] void refuseModel(const FittedStep& fitted) {
    throw Error(formatText("The saved preparation step '{}' is damaged. Cluster the data again "
                           "to make a new run file.",
                           fitted.name));
}

/// Of any size above 0, if `size` is 0.
const std::vector<double>& arrayOf(const FittedStep& fitted, const char* name,
                                   std::size_t size = 0) {
    const auto found = fitted.arrays.find(name);
    if (found == fitted.arrays.end() || found->second.empty() ||
        (size != 0 && found->second.size() != size) ||
        !kernels().areFinite(found->second.data(), std::ssize(found->second)))
        refuseModel(fitted);
    return found->second;
}

/// For a step under which the values left out of a row do not stay one constant per column.
Step onDenseRows(Step step, Stage& stage) {
    return [step = std::move(step),
            background =
                std::exchange(stage.background, std::vector<double>(stage.width()))](Slice& slice) {
        slice.makeDense(background);
        step(slice);
    };
}

/// For a step that treats each value by its column alone.
Step byColumns(Step step, Stage& stage) {
    Slice slice;
    slice.sourceRows = {0};
    slice.width = stage.width();
    slice.values.assign(stage.background.begin(), stage.background.end());
    step(slice);
    stage.background.assign(slice.values.begin(), slice.values.end());
    return step;
}

/// For a step that multiplies each row by a factor of its own.
Step byRows(Step step, Stage& stage) {
    const bool keepsZeros = std::ranges::count(stage.background, 0.0) == stage.width();
    return keepsZeros ? std::move(step) : onDenseRows(std::move(step), stage);
}

void requireZeroRow(Slice& slice, std::int64_t row, double total, const Stage& stage) {
    int culprit = 0;
    double worst = 0;
    slice.forEach(row, [&](int column, double value) {
        if (total > 0 ? value > worst : value < worst) {
            culprit = column;
            worst = value;
        }
    });
    if (worst != 0) {
        throw Error(formatText("The step normalize needs rows with a finite sum above 0, but {} "
                               "holds {:g} in row {}, whose sum is {:g}. Use the step unit "
                               "instead, or leave such rows out (--where 'total>0').",
                               stage.place(culprit), worst, slice.sourceRows[row], total));
    }
}

Step normalize(const FittedStep& fitted, Stage& stage) {
    const double target = arrayOf(fitted, "total", 1)[0];
    if (target <= 0)
        refuseModel(fitted);
    const auto step = [target, stage](Slice& slice) {
        for (std::int64_t row = 0; row < slice.rows(); ++row) {
            const double total = slice.total(row);
            if (total <= 0 || std::isinf(total)) {
                requireZeroRow(slice, row, total, stage);
                continue;
            }
            // Divided first, so that rows in the same proportions become equal.
            for (double& value : slice.row(row))
                value = value / total * target;
        }
    };
    return byRows(step, stage);
}

void scaleToUnit(Slice& slice) {
    for (std::int64_t row = 0; row < slice.rows(); ++row) {
        double largest = 0;
        for (const double value : slice.row(row))
            largest = std::max(largest, std::abs(value));
        if (largest == 0)
            continue;
        double squares = 0;
        for (double& value : slice.row(row)) {
            value /= largest; // No square overflows or vanishes.
            squares += value * value;
        }
        const double factor = 1 / std::sqrt(squares);
        for (double& value : slice.row(row))
            value *= factor;
    }
}

Step logarithm(const StepSpec& spec, Stage& stage) {
    const bool isLog1p = spec.kind == StepSpec::Kind::Log1p;
    const double bound = isLog1p ? -1 : 0;
    const auto isOutside = [bound](double value) { return !(value > bound); };
    const auto step = [=, name = spec.name](Slice& slice) {
        for (std::int64_t row = 0; row < slice.rows(); ++row) {
            slice.forEach(row, [&](int column, double value) {
                if (!isOutside(value))
                    return;
                throw Error(formatText(
                    "The step {} needs values above {}, but {} holds {:g} in row {}. {}, or leave "
                    "out that column (--columns) or such rows (--where).",
                    name, bound, stage.place(column), value, slice.sourceRows[row],
                    value == 0 ? "Use log1p, which allows 0" : "Drop the step"));
            });
        }
        kernels().logarithms(slice.values.data(), std::ssize(slice.values), isLog1p ? 1 : 0,
                             isLog1p ? 1 : std::numbers::log10e);
    };
    return std::ranges::any_of(stage.background, isOutside) ? onDenseRows(step, stage)
                                                            : byColumns(step, stage);
}

Step top(const FittedStep& fitted, Stage& stage) {
    std::vector<std::int32_t> kept;
    std::vector<std::int32_t> columns;
    for (const double place : arrayOf(fitted, "columns")) {
        if (place <= (kept.empty() ? -1 : kept.back()) || place >= stage.width() ||
            place != std::floor(place))
            refuseModel(fitted);
        kept.push_back(std::int32_t(place));
        columns.push_back(stage.columns[kept.back()]);
    }
    Step step = byColumns(
        [picker = ColumnPicker(kept, stage.width())](Slice& slice) { picker.apply(slice); }, stage);
    stage.columns = std::move(columns);
    return step;
}

Step standardize(const FittedStep& fitted, Stage& stage) {
    const std::vector<double>& mean = arrayOf(fitted, "mean", stage.width());
    std::vector<double> factors = arrayOf(fitted, "deviation", stage.width());
    for (double& factor : factors) {
        if (factor < 0)
            refuseModel(fitted);
        factor = factor == 0 ? 0 : 1 / factor;
    }
    const auto step = [mean, factors](Slice& slice) {
        for (std::int64_t row = 0; row < slice.rows(); ++row)
            slice.forEach(row, [&](int column, double& value) {
                value = (value - mean[column]) * factors[column];
            });
    };
    return byColumns(step, stage);
}

Step clip(double limit, Stage& stage) {
    const auto step = [limit](Slice& slice) {
        for (double& value : slice.values)
            value = std::clamp(value, -limit, limit);
    };
    return byColumns(step, stage);
}

Step project(const FittedStep& fitted, Stage& stage) {
    const std::vector<double>& offsets = arrayOf(fitted, "offset");
    const std::size_t width = stage.width();
    if (offsets.size() > width)
        refuseModel(fitted);
    const int count = int(offsets.size());
    const std::vector<double>& components = arrayOf(fitted, "components", count * width);
    const auto weights = std::make_shared<Panel>(width, count);
    for (std::size_t column = 0; column < width; ++column) {
        for (int component = 0; component < count; ++component)
            weights->row(std::int64_t(column))[component] = components[component * width + column];
    }
    const Recentre recentre(arrayOf(fitted, "origin", width), stage.background);

    stage.areComponents = true;
    stage.columns.resize(count);
    std::iota(stage.columns.begin(), stage.columns.end(), 0);
    stage.background.assign(count, 0);
    return [=](Slice& slice) {
        recentre.apply(slice);
        Bulk<double> scores(slice.rows() * count);
        Panel sum(1, count);
        for (std::int64_t row = 0; row < slice.rows(); ++row) {
            const std::int64_t begin = slice.offsets[row];
            std::fill_n(sum.row(0), sum.lanes(), 0.0);
            kernels().addRows(sum.row(0), weights->row(0), sum.lanes(),
                              {slice.columns.data() + begin, slice.values.data() + begin,
                               slice.offsets[row + 1] - begin});
            for (int component = 0; component < count; ++component)
                scores[row * count + component] = sum.row(0)[component] - offsets[component];
        }
        slice.values = std::move(scores);
        slice.width = count;
        slice.isDense = true;
    };
}

Step stepOf(const StepSpec& spec, const FittedStep& fitted, Stage& stage) {
    using enum StepSpec::Kind;
    switch (spec.kind) {
    case Normalize:
        return normalize(fitted, stage);
    case Unit:
        return byRows(scaleToUnit, stage);
    case Log1p:
    case Log10:
        return logarithm(spec, stage);
    case Top:
        return top(fitted, stage);
    case Standardize:
        return standardize(fitted, stage);
    case Clip:
        return clip(spec.number, stage);
    default:
        return project(fitted, stage);
    }
}

} // namespace

std::string Stage::name(int column) const {
    return areComponents ? formatText("PC {}", columns[column] + 1)
                         : source->columnName(columns[column]);
}

std::string Stage::place(int column) const {
    const char* quote = areComponents || source->columnNames.empty() ? "" : "'";
    return formatText("{0}{1}{0} of {2}{3}", quote, name(column), source->title(),
                      steps.empty() ? "" : ", after " + steps + ',');
}

Step makeStep(const FittedStep& fitted, Stage& stage) {
    const std::vector<StepSpec> specs = parseSteps(fitted.name);
    if (specs.size() != 1)
        refuseModel(fitted);
    Step step = stepOf(specs[0], fitted, stage);
    stage.steps += (stage.steps.empty() ? "" : ",") + fitted.name;
    return step;
}

} // namespace lloydscope::prepare
