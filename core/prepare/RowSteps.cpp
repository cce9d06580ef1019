#include "core/prepare/Steps.h"

#include "core/matrix/BatchPass.h"
#include "core/prepare/Kernels.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <set>

namespace lloydscope {
namespace {

using namespace prepare;

constexpr double undefinedValue = std::numeric_limits<double>::quiet_NaN();

double countedSum(RowBatch& batch, std::int64_t row, const std::vector<char>& counts) {
    double sum = 0;
    batch.forEach(row, [&](int column, double value) { sum += counts[column] ? value : 0; });
    return sum;
}

double countedLength(RowBatch& batch, std::int64_t row, const std::vector<char>& counts) {
    double largest = 0;
    batch.forEach(row, [&](int column, double value) {
        largest = std::max(largest, counts[column] ? std::abs(value) : 0);
    });
    if (largest == 0)
        return 0;
    double squares = 0;
    batch.forEach(row, [&](int column, double value) {
        squares += counts[column] ? (value / largest) * (value / largest) : 0;
    });
    return largest * std::sqrt(squares);
}

/// A row of the size 0 has no scale, so what it holds in columns that do not count becomes a gap.
void rescaleRow(std::span<double> row, double size, double target) {
    for (double& value : row)
        value = size > 0 ? value / size * target : value == 0 ? 0 : undefinedValue;
}

/// Adds to `outside` the column of each value that has no logarithm.
void takeLogarithms(RowBatch& batch, bool isLog1p, std::vector<std::int32_t>& outside) {
    const double addend = isLog1p ? 1 : 0;
    std::vector<double*> gaps;
    for (std::int64_t row = 0; row < batch.rows(); ++row) {
        batch.forEach(row, [&](int column, double& value) {
            if (value > -addend && std::isfinite(value))
                return;
            if (std::isfinite(value))
                outside.push_back(column);
            gaps.push_back(&value);
            value = 1;
        });
    }
    kernels().logarithms(batch.values.data(), std::ssize(batch.values), addend,
                         isLog1p ? 1 : std::numbers::log10e);
    for (double* gap : gaps)
        *gap = undefinedValue;
}

} // namespace

RowSteps::RowSteps(const DatasetInfo& info) {
    using enum StepSpec::Kind;
    const Preparation& preparation = info.preparation;
    Stage stage(info);
    for (const FittedStep& fitted : preparation.steps) {
        const StepSpec spec = specOf(fitted);
        if (spec.kind == Standardize || spec.kind == Pca || spec.kind == Harmony ||
            spec.kind == Spectral)
            break;
        makeStep(fitted, stage);
        if (spec.kind == Top || spec.kind == Hvg)
            continue;
        Entry& step = m_steps.emplace_back(
            Entry{spec, spec.kind == Normalize ? fitted.arrays.at("total")[0] : 1,
                  std::vector<char>(info.source.columns)});
        for (const std::int32_t column : stage.columns)
            step.counts[column] = 1;
    }
    // A clip only guards the distances against outliers, unless a later step builds on it.
    while (!m_steps.empty() && m_steps.back().spec.kind == Clip)
        m_steps.pop_back();
    for (const Entry& step : m_steps)
        m_names += (m_names.empty() ? "" : ", ") + step.spec.name;
    if (!preparation.fill.empty())
        m_fill.assign(info.source.columns, undefinedValue);
    for (std::size_t place = 0; place < preparation.fill.size(); ++place)
        m_fill[preparation.columns[place]] = preparation.fill[place];
}

bool RowSteps::read(RowSource& source, const DatasetInfo& info, Monitor& monitor,
                    const BatchWork& collect) {
    std::set<std::int32_t> exempt(m_exempt.begin(), m_exempt.end());
    std::mutex guard;
    BatchPass pass{
        .rows = {0, source.info().rows}, .skipped = info.rowsLeftOut, .collect = collect};
    if (!m_steps.empty()) {
        pass.work = [&](RowBatch& batch) {
            const std::vector<std::int32_t> outside = apply(batch);
            const std::scoped_lock lock(guard);
            exempt.insert(outside.begin(), outside.end());
        };
    }
    readBatches(source, pass, monitor);
    const bool wasRight = exempt.size() == m_exempt.size();
    m_exempt.assign(exempt.begin(), exempt.end());
    return wasRight;
}

std::optional<DevicePass> RowSteps::devicePass(const RowSource& source,
                                               const DatasetInfo& info) const {
    using enum StepSpec::Kind;
    DevicePass pass{{0, source.info().rows}, info.rowsLeftOut};
    for (const Entry& step : m_steps) {
        // A clip would hide an infinite value, and log10 makes sparse rows dense.
        if (step.spec.kind == Clip || (step.spec.kind == Log10 && source.storedValues()))
            return std::nullopt;
        pass.steps.emplace_back([&step](DeviceBatch& batch) {
            if (step.spec.kind == Log1p)
                batch.takeLogarithms(1, 1);
            else if (step.spec.kind == Log10)
                batch.takeLogarithms(0, std::numbers::log10e);
            else
                batch.rescale(step.counts, step.spec.kind == Unit, step.target);
        });
    }
    return pass;
}

std::vector<std::int32_t> RowSteps::apply(RowBatch& batch) const {
    using enum StepSpec::Kind;
    batch.areCounts = false;
    const auto losesZeros = [](const Entry& step) { return step.spec.kind == Log10; };
    if (!batch.isDense && std::ranges::any_of(m_steps, losesZeros))
        batch.makeDense(std::vector<double>(batch.width));
    // Gaps and exempt values count for the other columns as they did in the run, and are then put
    // back.
    std::vector<std::pair<double*, double>> originals;
    for (std::int64_t row = 0; row < batch.rows(); ++row) {
        batch.forEach(row, [&](int column, double& value) {
            if (!std::isfinite(value)) {
                originals.emplace_back(&value, undefinedValue);
                value = m_fill.empty() ? undefinedValue : m_fill[column];
            } else if (!m_exempt.empty() && std::ranges::binary_search(m_exempt, column)) {
                originals.emplace_back(&value, value);
            }
        });
    }
    std::vector<std::int32_t> outside;
    for (const auto& [spec, target, counts] : m_steps) {
        if (spec.kind == Log1p || spec.kind == Log10) {
            takeLogarithms(batch, spec.kind == Log1p, outside);
        } else if (spec.kind == Clip) {
            for (double& value : batch.values)
                value = std::clamp(value, -spec.number, spec.number);
        } else {
            const auto sizeOf = spec.kind == Normalize ? countedSum : countedLength;
            for (std::int64_t row = 0; row < batch.rows(); ++row)
                rescaleRow(batch.row(row), sizeOf(batch, row, counts), target);
        }
    }
    for (const auto& [place, value] : originals)
        *place = value;
    return outside;
}

} // namespace lloydscope
