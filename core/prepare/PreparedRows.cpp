#include "core/prepare/Steps.h"

#include "core/prepare/Kernels.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace lloydscope::prepare {
namespace {

/// What normalize and then log1p make of counts. A row has few distinct ones, so the small ones go
/// by a table, and each of the others gets an entry of its own.
void logNormalize(RowBatch& batch, double target) {
    constexpr int small = 24;
    std::vector<double> table;
    for (std::int64_t row = 0; row < batch.rows(); ++row) {
        const double total = batch.total(row);
        if (total == 0)
            continue;
        table.resize(small);
        std::iota(table.begin(), table.end(), 0.0);
        for (double& value : batch.row(row)) {
            if (value >= small) {
                table.push_back(value);
                value = double(table.size() - 1);
            }
        }
        for (double& entry : table)
            entry = entry / total * target;
        kernels().logarithms(table.data(), std::ssize(table), 1, 1);
        for (double& value : batch.row(row))
            value = table[std::int64_t(value)];
    }
}

/// The twin of a step that makeStep() has accepted. It is empty for one that would make a sparse
/// batch dense, and for pca and harmony.
DeviceStep deviceStepOf(const FittedStep& fitted, std::span<const double> background,
                        bool isDense) {
    using enum StepSpec::Kind;
    const StepSpec spec = specOf(fitted);
    const auto keepsForm = [&](const auto& suits) {
        return isDense || std::ranges::all_of(background, suits);
    };
    const bool canScale = keepsForm([](double value) { return value == 0; });
    if (spec.kind == Normalize && canScale)
        return [target = fitted.arrays.at("total")[0]](DeviceBatch& batch) {
            batch.normalize(target);
        };
    if (spec.kind == Unit && canScale)
        return &DeviceBatch::scaleToUnit;
    if (spec.kind == Log1p && keepsForm([](double value) { return value > -1; }))
        return [](DeviceBatch& batch) { batch.takeLogarithms(1, 1); };
    if (spec.kind == Log10 && keepsForm([](double value) { return value > 0; }))
        return [](DeviceBatch& batch) { batch.takeLogarithms(0, std::numbers::log10e); };
    if (spec.kind == Clip)
        return [limit = spec.number](DeviceBatch& batch) { batch.clip(limit); };
    if (spec.kind == Top || spec.kind == Hvg) {
        const std::vector<double>& kept = fitted.arrays.at("columns");
        return [columns = std::vector<std::int32_t>(kept.begin(), kept.end())](DeviceBatch& batch) {
            batch.pick(columns);
        };
    }
    if (spec.kind != Standardize)
        return {};
    return [means = fitted.arrays.at("mean"),
            factors = scalingFactors(fitted.arrays.at("deviation"))](DeviceBatch& batch) {
        batch.standardize(means, factors);
    };
}

/// The rows after a step pca that the GPU has made, as a source for the steps that follow.
class DeviceScores final : public RowSource {
public:
    DeviceScores(const RowSource& source, DeviceSource& device, DevicePass pass,
                 const Components& components, const Monitor& monitor)
        : m_device(device), m_pass(std::move(pass)), m_components(components), m_quiet(&monitor) {
        describe() = source.info();
        describe().columns = int(components.offsets.size());
    }

    bool isExactInFloat() const override { return false; }

    void read(std::int64_t first, std::int64_t count, double* values) override {
        m_pass.rows = {first, first + count};
        m_device.project(m_pass, m_components, values, m_quiet);
    }

    void read(std::int64_t first, std::int64_t count, float* values) override {
        Buffer<double> scores(count * info().columns);
        read(first, count, scores.data());
        std::ranges::copy(scores, values);
    }

private:
    DeviceSource& m_device;
    DevicePass m_pass;
    const Components& m_components;
    Monitor m_quiet;
};

} // namespace

PreparedRows::PreparedRows(RowSource& source, const DatasetInfo& info, DeviceSource* device)
    : m_source(source), m_info(info), m_stage(info), m_device(device) {
    m_stage.rows = &source;
    const Preparation& preparation = info.preparation;
    m_deviceSteps.emplace_back(
        [&preparation](DeviceBatch& batch) { batch.pick(preparation.columns); });
    if (!preparation.fill.empty()) {
        m_steps.emplace_back([fill = preparation.fill](RowBatch& batch) {
            for (std::int64_t row = 0; row < batch.rows(); ++row)
                batch.forEach(row, [&](int column, double& value) {
                    value = std::isfinite(value) ? value : fill[column];
                });
        });
        m_deviceSteps.emplace_back(
            [&preparation](DeviceBatch& batch) { batch.fillGaps(preparation.fill); });
    }
    for (const FittedStep& step : preparation.steps)
        append(step);
}

void PreparedRows::append(const FittedStep& step) {
    if (device() != nullptr)
        m_deviceBackground = m_stage.background;
    m_steps.push_back(makeStep(step, m_stage));
    const StepSpec::Kind kind = specOf(step).kind;
    if (m_steps.size() == 1 && kind == StepSpec::Kind::Normalize)
        m_firstTotal = step.arrays.at("total")[0];
    if (m_steps.size() == 2 && kind == StepSpec::Kind::Log1p && m_firstTotal > 0)
        m_onCounts = [target = m_firstTotal](RowBatch& batch) { logNormalize(batch, target); };

    if (device() == nullptr)
        return;
    if (kind == StepSpec::Kind::Pca) {
        m_components = {step.arrays.at("origin"), step.arrays.at("components"),
                        step.arrays.at("offset")};
        m_stepsThroughPca = m_steps.size();
    } else if (DeviceStep twin = deviceStepOf(step, m_deviceBackground, !m_source.storedValues())) {
        m_deviceSteps.push_back(std::move(twin));
    } else {
        m_device = nullptr;
    }
}

DevicePass PreparedRows::devicePass(std::span<const std::int64_t> chosen) const {
    return {all(), m_info.rowsLeftOut, chosen, m_deviceSteps,
            m_stepsThroughPca > 0 ? m_deviceBackground : m_stage.background};
}

void PreparedRows::read(BatchPass pass, Monitor& monitor) const {
    pass.skipped = m_info.rowsLeftOut;
    pass.phase = Phase::Preparing;
    pass.work = [this, work = std::move(pass.work)](RowBatch& batch) {
        std::span steps = std::span(m_steps).subspan(m_stepsThroughPca);
        if (batch.areCounts && m_onCounts) {
            m_onCounts(batch);
            steps = steps.subspan(2);
        }
        batch.areCounts &= m_steps.empty();
        for (const PrepareStep& step : steps)
            step(batch);
        if (work)
            work(batch);
    };
    if (m_stepsThroughPca > 0) {
        DeviceScores scores(m_source, *m_device, devicePass(pass.chosen), m_components, monitor);
        readBatches(scores, pass, monitor);
    } else {
        pass.columns = m_info.preparation.columns;
        readBatches(m_source, pass, monitor);
    }
}

} // namespace lloydscope::prepare
