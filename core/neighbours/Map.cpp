#include "core/neighbours/Map.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/kmeans/Random.h"
#include "core/neighbours/Layout.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// The projected rows, with the bulk of each axis between -5 and 5. A little noise parts equal
/// rows, and fills an axis that the projection lacks.
std::vector<float> startingPoints(const Matrix& matrix, const Projection& projection,
                                  const MapOptions& options, const Monitor& monitor) {
    const int dimensions = options.dimensions;
    const int columns = matrix.columns;
    std::vector<double> projected(matrix.rows * dimensions);
    Workers(0).forEachRange(
        matrix.rows, 1 + 200'000 / columns, [&](std::int64_t row, std::int64_t end) {
            monitor.throwIfCancelled();
            for (RowReader<double> reader(matrix); row < end; ++row) {
                const double* values = reader[row];
                for (int axis = 0; axis < std::min(dimensions, projection.dimensions); ++axis) {
                    double sum = 0;
                    for (int column = 0; column < columns; ++column)
                        sum += (values[column] - projection.centre[column]) *
                               projection.axes[std::int64_t(axis) * columns + column];
                    projected[row * dimensions + axis] = sum;
                }
            }
        });

    std::vector<float> points(projected.size());
    for (int axis = 0; axis < dimensions; ++axis) {
        std::vector<double> sample;
        for (const std::int64_t row : sampleRows(matrix.rows, 10'000))
            sample.push_back(projected[row * dimensions + axis]);
        std::ranges::sort(sample);
        const double low = sample[sample.size() / 200];
        const double high = sample[sample.size() - 1 - sample.size() / 200];
        for (std::int64_t index = axis; index < std::ssize(points); index += dimensions) {
            const double share = high > low ? (projected[index] - low) / (high - low) : 0.5;
            const double noise = randomShare(options.seed, ~0ULL, index) - 0.5;
            points[index] = float(10 * std::clamp(share, -0.2, 1.2) - 5 + 0.01 * noise);
        }
    }
    return points;
}

std::vector<float> layOutRows(const Matrix& matrix, const Projection& start,
                              const MapOptions& options, Monitor& monitor,
                              const LayoutListener& listener, const Accelerator* gpu) {
    const int count = int(std::min<std::int64_t>(options.neighbours, matrix.rows)) - 1;
    if (count == 0)
        return std::vector<float>(options.dimensions);
    Graph graph(findGraphNeighbours(matrix, nullptr, count, monitor, gpu), monitor);
    return layOut(std::move(graph), startingPoints(matrix, start, options, monitor), options,
                  monitor, listener, gpu);
}

/// A query goes to the weighted mean of its nearest landmarks. Only those beside the very nearest
/// on the map count, or it could come to lie between two islands.
void placeQuery(const Neighbours& near, std::int64_t query, const RowMap& landmarks, float* place) {
    const int dimensions = landmarks.options.dimensions;
    std::array<float, Neighbours::most> weights; // NOLINT(cppcoreguidelines-pro-type-member-init)
    weighNeighbours(near.squaresOf(query), std::span(weights).first(near.count));
    const std::span rows = near.rowsOf(query);
    std::array<float, 3> sum{};
    float total = 0;
    for (int rank = 0; rank < near.count; ++rank) {
        float square = 0;
        for (int axis = 0; axis < dimensions; ++axis) {
            const float offset = landmarks.at(rows[rank], axis) - landmarks.at(rows[0], axis);
            square += offset * offset;
        }
        if (square > 0.25F)
            continue;
        total += weights[rank];
        for (int axis = 0; axis < dimensions; ++axis)
            sum[axis] += weights[rank] * landmarks.at(rows[rank], axis);
    }
    for (int axis = 0; axis < dimensions; ++axis)
        place[axis] = sum[axis] / total;
}

/// Gives all rows their places among the `landmarks`, which are the rows that are `chosen`.
std::vector<float> placeAll(const Matrix& matrix, std::span<const std::int64_t> chosen,
                            const Matrix& values, const RowMap& landmarks, Monitor& monitor,
                            const Accelerator* gpu) {
    const int dimensions = landmarks.options.dimensions;
    std::vector<float> coordinates(matrix.rows * dimensions);
    const std::int64_t batch = 2 * values.rows;
    for (std::int64_t first = 0; first < matrix.rows; first += batch) {
        const Matrix queries = matrix.slice(first, std::min(batch, matrix.rows - first));
        Monitor part(monitor, double(first) / double(matrix.rows),
                     double(queries.rows) / double(matrix.rows));
        const Neighbours near = findGraphNeighbours(
            values, &queries, int(std::min<std::int64_t>(4, values.rows)), part, gpu);
        Workers(0).forEachRange(queries.rows, 4096, [&](std::int64_t query, std::int64_t end) {
            monitor.throwIfCancelled();
            for (; query < end; ++query)
                placeQuery(near, query, landmarks, &coordinates[(first + query) * dimensions]);
        });
    }
    for (std::int64_t landmark = 0; landmark < values.rows; ++landmark) {
        std::copy_n(&landmarks.coordinates[landmark * dimensions], dimensions,
                    &coordinates[chosen[landmark] * dimensions]);
    }
    return coordinates;
}

} // namespace

PointCloud cloudOf(std::span<const float> coordinates, int dimensions,
                   std::vector<std::int64_t> rows) {
    PointCloud cloud{{}, std::vector<float>(coordinates.size() / dimensions * 3), std::move(rows)};
    cloud.projection.dimensions = dimensions;
    for (std::int64_t point = 0; point < cloud.size(); ++point)
        std::copy_n(&coordinates[point * dimensions], dimensions, &cloud.coordinates[3 * point]);
    return cloud;
}

void validate(const MapOptions& options) {
    if (options.neighbours < 2 || options.neighbours > MapOptions::mostNeighbours) {
        throw Error(formatText("A map's neighbourhood ⟦option neighbours⟧ must have 2 to {} rows.",
                               MapOptions::mostNeighbours));
    }
    if (options.dimensions != 2 && options.dimensions != 3)
        throw Error("A map has 2 or 3 dimensions ⟦option dimensions⟧.");
    if (!options.isValid())
        throw Error("A map's minimum distance ⟦option min-distance⟧ must be from 0 to 1.");
}

RowMap makeMap(const Matrix& matrix, const Projection& start, const MapOptions& options,
               Monitor& monitor, const MapListener& listener, std::int64_t mostLaidOut,
               const Accelerator* gpu) {
    validate(options);
    requireMemory(double(matrix.rows) * options.dimensions * sizeof(float),
                  "The map of " + formatCount(matrix.rows, "row"));
    const std::vector<std::int64_t> chosen = matrix.rows > mostLaidOut
                                                 ? sampleRows(matrix.rows, mostLaidOut / 2)
                                                 : std::vector<std::int64_t>();
    const LayoutListener tell = [&](const std::function<std::vector<float>()>& fetch) {
        if (listener)
            listener([&] { return cloudOf(fetch(), options.dimensions, chosen); });
    };
    if (chosen.empty()) {
        return {options, layOutRows(matrix, start, options, monitor, tell, gpu),
                hasExactGraph(matrix.rows, matrix.columns)
                    ? ""
                    : "Built on approximate neighbours, as the rows are many."};
    }
    const HostMatrix values = matrix.copyRows(chosen);
    const RowMap landmarks{options, layOutRows(values, start, options, monitor, tell, gpu)};
    return {options, placeAll(matrix, chosen, values, landmarks, monitor, gpu),
            formatText("Laid out on a sample of {} rows, with the others placed among them.",
                       formatCount(values.rows()))};
}

} // namespace lloydscope
