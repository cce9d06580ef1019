#include "core/prepare/Steps.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/RowBatch.h"
#include "core/prepare/Harmony.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/Spelling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace lloydscope::prepare {
namespace {

StepSpec parseStep(std::string_view text) {
    using enum StepSpec::Kind;
    // In the order of the kinds.
    static const std::vector<std::string> names{"normalize", "unit",        "log1p",  "log10",
                                                "top",       "standardize", "clip",   "pca",
                                                "spectral",  "hvg",         "harmony"};
    const std::size_t colon = text.find(':');
    const bool hasNumber = colon != std::string_view::npos;
    StepSpec step;
    step.name = lowerCase(trimmed(text.substr(0, colon)));
    const auto known = std::ranges::find(names, step.name);
    if (known == names.end()) {
        throw Error(formatText("There is no preparation step '{}'. {}", step.name,
                               offerNames(step.name, names)));
    }
    step.kind = StepSpec::Kind(known - names.begin());
    if (step.kind == Harmony) {
        step.annotation = hasNumber ? trimmed(text.substr(colon + 1)) : "";
        if (step.annotation.empty())
            throw Error("The step 'harmony' needs the annotation of the batches, as in "
                        "harmony:sample.");
        step.name += ':' + step.annotation;
        return step;
    }
    if (step.kind != Top && step.kind != Hvg && step.kind != Clip && step.kind != Pca &&
        step.kind != Spectral) {
        if (hasNumber)
            throw Error(formatText("The step '{}' takes no number. Write '{}'.", text, step.name));
        return step;
    }
    const std::string_view number = hasNumber ? trimmed(text.substr(colon + 1)) : "";
    step.number = parseNumber<double>(number).value_or(0);
    const bool isCount = step.kind != Clip;
    if (step.number <= 0 || std::isinf(step.number) ||
        (isCount && step.number != std::floor(step.number))) {
        throw Error(formatText("The step '{}' needs a {}number above 0, as in {}:{}.", text,
                               isCount ? "whole " : "", step.name,
                               step.kind == Top || step.kind == Hvg ? 2000 : 10));
    }
    if (constexpr int most = 256; step.kind == Spectral && (step.number < 2 || step.number > most))
        throw Error(
            formatText("The step '{}' needs a number from 2 to {}, usually K.", text, most));
    step.name += ':' + lowerCase(number);
    return step;
}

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
PrepareStep onDenseRows(PrepareStep step, Stage& stage) {
    return [step = std::move(step),
            background = std::exchange(stage.background, std::vector<double>(stage.width()))](
               RowBatch& batch) {
        batch.makeDense(background);
        step(batch);
    };
}

/// For a step that treats each value by its column alone.
PrepareStep byColumns(PrepareStep step, Stage& stage) {
    RowBatch batch;
    batch.sourceRows = {0};
    batch.width = stage.width();
    batch.values.assign(stage.background.begin(), stage.background.end());
    step(batch);
    stage.background.assign(batch.values.begin(), batch.values.end());
    return step;
}

/// For a step that multiplies each row by a factor of its own.
PrepareStep byRows(PrepareStep step, Stage& stage) {
    return stage.hasZeroBackground() ? std::move(step) : onDenseRows(std::move(step), stage);
}

void requireZeroRow(RowBatch& batch, std::int64_t row, double total, const Stage& stage) {
    int culprit = 0;
    double worst = 0;
    batch.forEach(row, [&](int column, double value) {
        if (total > 0 ? value > worst : value < worst) {
            culprit = column;
            worst = value;
        }
    });
    if (worst != 0) {
        throw Error(formatText("The step normalize needs rows with a finite sum above 0, but {} "
                               "holds {:g} in row {}, whose sum is {:g}. Use the step unit "
                               "instead, or leave such rows out ⟦option where total>0⟧.",
                               stage.place(culprit), worst, batch.sourceRows[row], total));
    }
}

PrepareStep normalize(const FittedStep& fitted, Stage& stage) {
    const double target = arrayOf(fitted, "total", 1)[0];
    if (target <= 0)
        refuseModel(fitted);
    const auto step = [target, stage](RowBatch& batch) {
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            const double total = batch.total(row);
            if (total <= 0 || std::isinf(total)) {
                requireZeroRow(batch, row, total, stage);
                continue;
            }
            // Divided first, so that rows in the same proportions become equal.
            for (double& value : batch.row(row))
                value = value / total * target;
        }
    };
    return byRows(step, stage);
}

/// Each sum must run in column order and so waits for its last term. Several rows fill that time.
template <int Rows>
void scaleRowsToUnit(RowBatch& batch, std::int64_t first) {
    std::array<std::span<double>, Rows> rows;
    std::size_t shortest = SIZE_MAX;
    for (std::int64_t index = first; std::span<double>& row : rows) {
        row = batch.row(index++);
        shortest = std::min(shortest, row.size());
    }
    const auto forEachValue = [&](const auto& use) {
        for (std::size_t place = 0; place < shortest; ++place) {
            for (int own = 0; own < Rows; ++own)
                use(own, rows[own][place]);
        }
        for (int own = 0; own < Rows; ++own) {
            for (const double value : rows[own].subspan(shortest))
                use(own, value);
        }
    };

    std::array<double, Rows> largest{};
    forEachValue(
        [&](int own, double value) { largest[own] = std::max(largest[own], std::abs(value)); });
    for (int own = 0; own < Rows; ++own) {
        const double divisor = largest[own] > 0 ? largest[own] : 1;
        for (double& value : rows[own])
            value /= divisor; // No square overflows or vanishes.
    }
    std::array<double, Rows> squares{};
    forEachValue([&](int own, double value) { squares[own] += value * value; });
    for (int own = 0; own < Rows; ++own) {
        const double factor = largest[own] > 0 ? 1 / std::sqrt(squares[own]) : 1;
        for (double& value : rows[own])
            value *= factor;
    }
}

void scaleToUnit(RowBatch& batch) {
    std::int64_t row = 0;
    for (; row + 4 <= batch.rows(); row += 4)
        scaleRowsToUnit<4>(batch, row);
    for (; row < batch.rows(); ++row)
        scaleRowsToUnit<1>(batch, row);
}

PrepareStep logarithm(const StepSpec& spec, Stage& stage) {
    const bool isLog1p = spec.kind == StepSpec::Kind::Log1p;
    const double bound = isLog1p ? -1 : 0;
    const auto isOutside = [bound](double value) { return !(value > bound); };
    const auto step = [=, name = spec.name](RowBatch& batch) {
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            batch.forEach(row, [&](int column, double value) {
                if (!isOutside(value))
                    return;
                throw Error(formatText(
                    "The step {} needs values above {}, but {} holds {:g} in row {}. {}, or leave "
                    "out that column ⟦option columns⟧ or such rows ⟦option where⟧.",
                    name, bound, stage.place(column), value, batch.sourceRows[row],
                    value == 0 ? "Use log1p, which allows 0" : "Drop the step"));
            });
        }
        kernels().logarithms(batch.values.data(), std::ssize(batch.values), isLog1p ? 1 : 0,
                             isLog1p ? 1 : std::numbers::log10e);
    };
    return std::ranges::any_of(stage.background, isOutside) ? onDenseRows(step, stage)
                                                            : byColumns(step, stage);
}

PrepareStep top(const FittedStep& fitted, Stage& stage) {
    std::vector<std::int32_t> kept;
    std::vector<std::int32_t> columns;
    for (const double place : arrayOf(fitted, "columns")) {
        if (place <= (kept.empty() ? -1 : kept.back()) || place >= stage.width() ||
            place != std::floor(place))
            refuseModel(fitted);
        kept.push_back(std::int32_t(place));
        columns.push_back(stage.columns[kept.back()]);
    }
    PrepareStep step = byColumns(
        [picker = ColumnPicker(kept, stage.width())](RowBatch& batch) { picker.apply(batch); },
        stage);
    stage.columns = std::move(columns);
    return step;
}

PrepareStep standardize(const FittedStep& fitted, Stage& stage) {
    const std::vector<double>& mean = arrayOf(fitted, "mean", stage.width());
    const std::vector<double>& deviations = arrayOf(fitted, "deviation", stage.width());
    if (std::ranges::min(deviations) < 0)
        refuseModel(fitted);
    const auto step = [mean, factors = scalingFactors(deviations)](RowBatch& batch) {
        for (std::int64_t row = 0; row < batch.rows(); ++row)
            batch.forEach(row, [&](int column, double& value) {
                value = (value - mean[column]) * factors[column];
            });
    };
    return byColumns(step, stage);
}

PrepareStep clip(double limit, Stage& stage) {
    const auto step = [limit](RowBatch& batch) {
        for (double& value : batch.values)
            value = std::clamp(value, -limit, limit);
    };
    return byColumns(step, stage);
}

PrepareStep project(const FittedStep& fitted, Stage& stage) {
    const std::vector<double>& offsets = arrayOf(fitted, "offset");
    const std::size_t width = stage.width();
    if (offsets.size() > width)
        refuseModel(fitted);
    const int count = int(offsets.size());
    const std::vector<double>& components = arrayOf(fitted, "components", count * width);
    const auto weights = std::make_shared<PaddedTable<double>>(width, count);
    for (std::size_t column = 0; column < width; ++column) {
        for (int component = 0; component < count; ++component)
            weights->row(std::int64_t(column))[component] = components[component * width + column];
    }
    const OriginSubtractor subtractor(arrayOf(fitted, "origin", width), stage.background);

    stage.areComponents = true;
    stage.columns.resize(count);
    std::iota(stage.columns.begin(), stage.columns.end(), 0);
    stage.background.assign(count, 0);
    return [=](RowBatch& batch) {
        subtractor.apply(batch);
        Buffer<double> scores(batch.rows() * count);
        PaddedTable<double> sum(1, count);
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            const std::int64_t begin = batch.offsets[row];
            std::fill_n(sum.row(0), sum.lanes(), 0.0);
            kernels().addRows(sum.row(0), weights->row(0), sum.lanes(),
                              {batch.columns.data() + begin, batch.values.data() + begin,
                               batch.offsets[row + 1] - begin});
            for (int component = 0; component < count; ++component)
                scores[row * count + component] = sum.row(0)[component] - offsets[component];
        }
        batch.values = std::move(scores);
        batch.width = count;
        batch.isDense = true;
    };
}

PrepareStep stepOf(const StepSpec& spec, const FittedStep& fitted, Stage& stage) {
    using enum StepSpec::Kind;
    switch (spec.kind) {
    case Normalize:
        return normalize(fitted, stage);
    case Unit:
        return byRows(scaleToUnit, stage);
    case Log1p:
    case Log10:
        return logarithm(spec, stage);
    case Harmony:
        if (PrepareStep step = harmonyStep(spec, fitted, stage))
            return onDenseRows(std::move(step), stage);
        refuseModel(fitted);
    case Top:
    case Hvg:
        return top(fitted, stage);
    case Standardize:
        return standardize(fitted, stage);
    case Clip:
        return clip(spec.number, stage);
    case Pca:
        return project(fitted, stage);
    default:
        refuseModel(fitted);
    }
}

} // namespace

std::vector<StepSpec> parseSteps(std::string_view text) {
    std::vector<StepSpec> steps;
    if (lowerCase(trimmed(text)) == "none")
        return steps;
    while (!text.empty()) {
        const std::string_view item = text.substr(0, text.find(','));
        if (!trimmed(item).empty())
            steps.push_back(parseStep(trimmed(item)));
        if (steps.size() > 1 && steps[steps.size() - 2].kind == StepSpec::Kind::Spectral)
            throw Error("The step spectral must be the last one ⟦option prepare⟧.");
        text.remove_prefix(std::min(text.size(), item.size() + 1));
    }
    return steps;
}

std::vector<StepSpec> stepsOf(const Recipe& recipe) {
    std::vector<StepSpec> steps = parseSteps(recipe.prepare);
    if (recipe.isCosine() && (steps.empty() || steps.back().kind != StepSpec::Kind::Unit))
        steps.push_back(parseStep("unit"));
    return steps;
}

std::string Stage::name(int column) const {
    return areComponents ? formatText("PC {}", columns[column] + 1)
                         : source->columnName(columns[column]);
}

std::string Stage::place(int column) const {
    const char* quote = areComponents || source->columnNames.empty() ? "" : "'";
    return formatText("{0}{1}{0} of {2}{3}", quote, name(column), source->title(),
                      steps.empty() ? "" : ", after " + steps + ',');
}

StepSpec specOf(const FittedStep& fitted) {
    std::vector<StepSpec> specs = parseSteps(fitted.name);
    if (specs.size() != 1)
        refuseModel(fitted);
    return std::move(specs[0]);
}

std::vector<double> scalingFactors(std::vector<double> deviations) {
    for (double& deviation : deviations)
        deviation = deviation == 0 ? 0 : 1 / deviation;
    return deviations;
}

PrepareStep makeStep(const FittedStep& fitted, Stage& stage) {
    PrepareStep step = stepOf(specOf(fitted), fitted, stage);
    stage.steps += (stage.steps.empty() ? "" : ",") + fitted.name;
    return step;
}

} // namespace lloydscope::prepare
