#include "core/prepare/FitProjection.h"

#include "core/base/Text.h"
#include "core/matrix/Matrix.h"
#include "core/prepare/Pca.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

HostMatrix fittingSample(const Matrix& matrix, Monitor& monitor) {
    const auto rows = projectionSample(matrix.rows, matrix.columns);
    HostMatrix sample(std::ssize(rows), matrix.columns, pointType(matrix.type));
    for (std::int64_t index = 0; index < sample.rows(); ++index) {
        monitor.throwIfCancelled();
        sample.setRows(index, matrix.slice(rows[index], 1));
    }
    return sample;
}

Projection ownColumns(const DatasetInfo& info, const HostMatrix& sample) {
    const int columns = sample.columns();
    Projection projection;
    projection.dimensions = columns;
    projection.axes.assign(std::size_t(3) * columns, 0);
    std::vector<double> values(sample.rows());
    for (int column = 0; column < columns; ++column) {
        for (std::int64_t row = 0; row < sample.rows(); ++row)
            values[row] = sample.at(row, column);
        // The median: a mean dragged off by one stray value would cost all others their digits.
        const auto median = values.begin() + sample.rows() / 2;
        std::ranges::nth_element(values, median);
        projection.centre.push_back(*median);
        projection.axes[column * columns + column] = 1;
        projection.origin[column] = info.shift[column] + *median;
        projection.axisNames[column] = info.columnName(column);
    }
    return projection;
}

std::string withShare(const std::string& name, double share) {
    return formatText("{} ({:.{}f} %)", name, 100 * share,
                      share >= 0.0005 && share < 0.0995 ? 1 : 0);
}

Projection principalComponents(const Matrix& sample, const char* name, Monitor& monitor) {
    if (sample.type == ElementType::Float64) {
        // The differences from one of its rows keep the digits that matter in float32.
        HostMatrix offsets(sample.rows, sample.columns);
        const auto* origin = sample.row<double>(0);
        for (std::int64_t cell = 0; cell < sample.size(); ++cell)
            offsets.row<float>(0)[cell] = float(origin[cell] - origin[cell % sample.columns]);
        Projection projection = principalComponents(offsets, name, monitor);
        for (int column = 0; column < sample.columns; ++column)
            projection.centre[column] += origin[column];
        return projection;
    }
    Pca pca = fitPca(sample, 3, monitor);
    Projection projection;
    projection.dimensions = 3;
    projection.centre = std::move(pca.mean);
    projection.axes = std::move(pca.components);
    for (int axis = 0; axis < 3; ++axis) {
        const double share = pca.totalVariance > 0 ? pca.variances[axis] / pca.totalVariance : 0;
        projection.axisNames[axis] = withShare(formatText("{} {}", name, axis + 1), share);
    }
    return projection;
}

/// For a matrix of components, which holds only a part of the variance that went into `pca`: the
/// share of all that along a direction. None if that is unknown, or if `later` steps have stretched
/// the components, so that the direction is none among the PCA's input.
std::optional<double> shareOfInput(const FittedStep& pca, std::span<const FittedStep> later,
                                   std::span<const double> direction) {
    const auto total = pca.arrays.find("total_variance");
    const auto variances = pca.arrays.find("variance");
    if (total == pca.arrays.end() || total->second.size() != 1 || variances == pca.arrays.end() ||
        variances->second.size() != direction.size() ||
        std::ranges::any_of(later, [](const FittedStep& step) {
            return prepare::specOf(step).kind != prepare::StepSpec::Kind::Unit;
        }))
        return std::nullopt;
    // Components are uncorrelated, so their variances add up.
    double variance = 0;
    for (std::size_t component = 0; component < direction.size(); ++component)
        variance += direction[component] * direction[component] * variances->second[component];
    return total->second[0] > 0 ? variance / total->second[0] : 0;
}

} // namespace

std::vector<std::int64_t> projectionSample(std::int64_t rows, int columns) {
    // Enough for a picture: 100,000 narrow rows, and no fewer than 500 wide ones.
    return sampleRows(rows, std::clamp(4'000'000 / columns, 500, 100'000));
}

Projection fitProjection(const DatasetInfo& info, const HostMatrix& sample, Monitor& monitor) {
    const std::size_t columns = sample.columns();
    Projection projection =
        columns <= 3 ? ownColumns(info, sample) : principalComponents(sample, "PC", monitor);
    const std::vector<FittedStep>& steps = info.preparation.steps;
    const auto pca = std::ranges::find_if(steps, [](const FittedStep& step) {
        return prepare::specOf(step).kind == prepare::StepSpec::Kind::Pca;
    });
    for (int axis = 0; pca != steps.end() && axis < projection.dimensions; ++axis) {
        const std::string name =
            columns <= 3 ? info.columnName(axis) : formatText("PC {}", axis + 1);
        const auto share =
            shareOfInput(*pca, {pca + 1, steps.end()},
                         std::span(projection.axes).subspan(axis * columns, columns));
        projection.axisNames[axis] = share ? withShare(name, *share) : name;
    }
    return projection;
}

Projection fitProjection(const Dataset& dataset, Monitor& monitor) {
    monitor.report(Phase::Projecting, 0);
    return fitProjection(dataset.info, fittingSample(dataset.matrix.view(), monitor), monitor);
}

RowMap fitMap(const Dataset& dataset, const MapOptions& options, Monitor& monitor,
              const MapListener& listener) {
    return makeMap(dataset.matrix, fitProjection(dataset, monitor), options, monitor, listener,
                   mostLaidOutRows, dataset.accelerator.get());
}

Projection fitSeparation(const Dataset& dataset, const Matrix& centroids,
                         std::span<const std::int64_t> counts, Monitor& monitor) {
    const int columns = dataset.matrix.columns();
    const std::vector<double> values = centroids.toDoubles();
    const Matrix all{values.data(), centroids.rows, columns};
    std::vector<double> mean(columns);
    for (std::int64_t cell = 0; cell < all.size(); ++cell)
        mean[cell % columns] +=
            values[cell] * double(counts[cell / columns]) / double(dataset.matrix.rows());

    // Each offset from the mean comes with its opposite, so that weights cannot move the mean.
    std::vector<float> offsets;
    const auto add = [&](const double* row, double weight) {
        for (const double sign : {1, -1}) {
            for (int column = 0; column < columns; ++column)
                offsets.push_back(float(sign * std::sqrt(weight) * (row[column] - mean[column])));
        }
    };
    for (const std::int64_t cluster : sampleRows(all.rows, std::max(2'000'000 / columns, 500)))
        add(all.row<double>(cluster), double(counts[cluster]) / double(dataset.matrix.rows()));
    constexpr int fillers = 250;
    RowReader<double> rows(dataset.matrix);
    for (const std::int64_t row : sampleRows(dataset.matrix.rows(), all.rows <= 3 ? fillers : 0))
        add(rows[row], 1e-5 / fillers);
    Projection projection = principalComponents(
        {offsets.data(), std::ssize(offsets) / columns, columns}, "Separation", monitor);
    projection.centre = mean;
    return projection;
}

} // namespace lloydscope
