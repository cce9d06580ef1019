#include "core/raster/Placement.h"

#include "core/analysis/RowField.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/matrix/Matrix.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <cmath>
#include <limits>

namespace lloydscope {
namespace {

struct Extent {
    static constexpr double huge = std::numeric_limits<double>::max();
    Box box{{huge, huge, huge}, {-huge, -huge, -huge}};
    std::int64_t gaps = 0;

    void add(const Box& other) {
        for (int axis = 0; axis < 3; ++axis) {
            box.low[axis] = std::min(box.low[axis], other.low[axis]);
            box.high[axis] = std::max(box.high[axis], other.high[axis]);
        }
    }
};

Extent measure(const Placement& placement, const Monitor& monitor) {
    using Range = tbb::blocked_range<std::int64_t>;
    const auto widen = [&](const Range& range, Extent extent) {
        monitor.throwIfCancelled();
        for (std::int64_t point = range.begin(); point < range.end(); ++point) {
            if (const Vector3 place = placement.at(point); isFinite(place))
                extent.add({place, place});
            else
                ++extent.gaps;
        }
        return extent;
    };
    const auto join = [](Extent one, const Extent& other) {
        one.add(other.box);
        one.gaps += other.gaps;
        return one;
    };
    return tbb::parallel_reduce(Range(0, placement.points, 1 << 18), Extent(), widen, join,
                                tbb::simple_partitioner());
}

Placement withBoxAndSample(Placement placement, const Monitor& monitor) {
    const Extent extent = measure(placement, monitor);
    placement.gaps = extent.gaps;
    Box& box = placement.box = extent.gaps < placement.points ? extent.box : Box{{}, {}};
    if (placement.scales.dimensions == 1) {
        const double height = box.side(0) > 0 ? 0.42 * box.side(0) : 1;
        placement.coordinates[1] = {.scale = height, .isScattered = true};
        box.low[1] = -height / 2;
        box.high[1] = height / 2;
    }
    const double longest = box.longestSide();
    for (int axis = 0; axis < 3; ++axis) {
        // An axis that holds nothing but rounding gets so much room that no flat view stretches it.
        const bool isFlat = box.side(axis) <= 1e-5 * longest;
        const double air = longest == 0 ? 1
                           : isFlat     ? (axis < 2 ? 0.4 : 0.03) * longest
                                        : 0.03 * box.side(axis);
        box.low[axis] -= air;
        box.high[axis] += air;
    }

    placement.sample = sampleRows(placement.points - placement.gaps, dotBudget);
    auto next = placement.sample.begin();
    for (std::int64_t point = 0, rank = 0; placement.gaps > 0 && next != placement.sample.end();
         ++point) {
        if (isFinite(placement.at(point)) && rank++ == *next)
            *next++ = point;
    }
    return placement;
}

Placement projected(const Projection& projection, std::int64_t points) {
    Placement placement;
    placement.points = points;
    placement.projection = projection;
    placement.scales.dimensions = projection.dimensions;
    for (int axis = 0; axis < 3; ++axis)
        placement.scales.axes[axis] = {projection.axisNames[axis], projection.origin[axis]};
    return placement;
}

bool onlyShifts(const Projection& projection) {
    const int columns = int(projection.centre.size());
    bool isIdentity = columns == projection.dimensions;
    for (int entry = 0; isIdentity && entry < columns * columns; ++entry)
        isIdentity = projection.axes[entry] == (entry % (columns + 1) == 0 ? 1 : 0);
    return isIdentity;
}

AxisScales fitScales(std::span<const NamedValues> axes, bool areAlike, const Monitor& monitor) {
    AxisScales scales;
    scales.dimensions = int(axes.size());
    double shortest = std::numeric_limits<double>::max();
    double longest = 0;
    for (int axis = 0; axis < scales.dimensions; ++axis) {
        monitor.throwIfCancelled();
        const ValueSpread spread(*axes[axis].values);
        // Halves, since the whole range may be more than a double holds.
        const double half = spread.maximum / 2 - spread.minimum / 2;
        scales.axes[axis] = {axes[axis].name, spread.quantile(0.5), half > 0 ? half : 1,
                             spread.isWhole};
        shortest = std::min(shortest, half);
        longest = std::max(longest, half);
    }
    scales.keepsShape = shortest > (areAlike ? 0 : longest / 2);
    for (int axis = 0; scales.keepsShape && axis < scales.dimensions; ++axis)
        scales.axes[axis].unit = longest;
    return scales;
}

std::shared_ptr<const std::vector<double>> asNumbers(std::shared_ptr<const Annotation> values) {
    if (const Annotation& held = *values; held.isFloat())
        return {std::move(values), &held.numbers};
    const auto numbers = std::make_shared<std::vector<double>>(values->size());
    for (std::int64_t row = 0; row < values->size(); ++row)
        (*numbers)[row] = values->number(row);
    return numbers;
}

} // namespace

PointCloud projectRows(const Matrix& matrix, const Projection& projection, std::int64_t maxPoints,
                       Monitor& monitor) {
    const std::int64_t points = std::clamp<std::int64_t>(maxPoints, 0, matrix.rows);
    requireMemory(double(points) * 3 * sizeof(float), "Drawing " + formatCount(points, "row"));
    PointCloud cloud;
    cloud.projection = projection;
    if (points < matrix.rows)
        cloud.rows = sampleRows(matrix.rows, points);
    cloud.coordinates.reserve(3 * points);

    const auto project = [&]<typename T>(RowReader<T> rows, std::int64_t first, std::int64_t end) {
        // A sum of finite values can still pass float32's range.
        constexpr float largest = std::numeric_limits<float>::max();
        for (std::int64_t point = first; point < end; ++point) {
            const auto position = projection.apply(rows[cloud.row(point)]);
            for (int axis = 0; axis < 3; ++axis)
                cloud.coordinates[3 * point + axis] = std::clamp(position[axis], -largest, largest);
        }
    };
    const std::int64_t batch = 1 + (1 << 22) / (matrix.columns + 3);
    for (std::int64_t first = 0; first < points; first += batch) {
        monitor.report(Phase::Projecting, double(first) / double(points));
        const std::int64_t end = std::min(points, first + batch);
        cloud.coordinates.resize(3 * end);
        const std::int64_t piece = batch / 64 + 1;
        tbb::parallel_for(first, end, piece, [&](std::int64_t start) {
            withPointType(matrix.type, [&]<typename T>(T) {
                project(RowReader<T>(matrix), start, std::min(end, start + piece));
            });
        });
    }
    monitor.report(Phase::Projecting, 1);
    return cloud;
}

PointCloud samplePoints(const PointCloud& cloud, std::int64_t maxPoints) {
    if (cloud.size() <= maxPoints)
        return cloud;
    PointCloud sample;
    sample.projection = cloud.projection;
    for (const std::int64_t point : sampleRows(cloud.size(), maxPoints)) {
        const auto position = cloud.coordinates.begin() + 3 * point;
        sample.coordinates.insert(sample.coordinates.end(), position, position + 3);
        sample.rows.push_back(cloud.row(point));
    }
    return sample;
}

double Coordinate::scatter(std::int64_t point) {
    std::uint64_t bits = std::uint64_t(point + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
    return double((bits ^ bits >> 29) * 0xd6e8feb86659fd93 >> 11) * 0x1p-53 - 0.5;
}

std::vector<Vector3> Placement::samplePlaces() const {
    constexpr std::size_t ahead = 32;
    std::vector<Vector3> places(sample.size());
    for (std::size_t index = 0; index < sample.size(); ++index) {
        prefetch(sample[std::min(index + ahead, sample.size() - 1)]);
        places[index] = at(sample[index]);
    }
    return places;
}

std::vector<std::int32_t> Placement::sampleLabels(std::span<const std::int32_t> labels) const {
    std::vector<std::int32_t> gathered(sample.size(), -1);
    for (std::size_t index = 0; !labels.empty() && index < sample.size(); ++index)
        gathered[index] = labels[row(sample[index])];
    return gathered;
}

void Placement::toScreen(const ScreenMap& map, std::int64_t first, std::span<double> x,
                         std::span<double> y, std::span<float> depths) const {
    if (map.isSolid()) {
        solidToScreen(coordinates, map, first, x, y, depths);
        return;
    }
    if (arePackedFloats(coordinates)) {
        floatsToScreen(coordinates, map, first, x, y);
        return;
    }
    std::ranges::fill(x, map.centre[0]);
    std::ranges::fill(y, map.centre[1]);
    for (int axis = 0; axis < 3; ++axis) {
        // Copies, which the compiler need not read again after each store.
        const Coordinate coordinate = coordinates[axis];
        const double focus = map.focus[axis];
        const double rightward = map.rightward[axis];
        const double downward = map.downward[axis];
        for (std::int64_t index = 0; index < std::ssize(x); ++index) {
            const double offset = coordinate.at(first + index) - focus;
            x[index] += offset * rightward;
            y[index] += offset * downward;
        }
    }
}

Placement placeRows(const std::shared_ptr<const Dataset>& dataset, const Projection& projection,
                    Monitor& monitor) {
    const Matrix matrix = dataset->matrix.view();
    const bool isCosine = dataset->info.recipe.isCosine();
    if (!onlyShifts(projection) || matrix.isNarrow()) {
        Placement placement = placeCloud(
            std::make_shared<PointCloud>(projectRows(matrix, projection, matrix.rows, monitor)),
            monitor);
        placement.isCosine = isCosine;
        return placement;
    }
    Placement placement = projected(projection, matrix.rows);
    placement.isCosine = isCosine;
    placement.owners = {dataset};
    for (int axis = 0; axis < matrix.columns; ++axis) {
        Coordinate& coordinate = placement.coordinates[axis];
        coordinate = {.stride = matrix.columns, .origin = projection.centre[axis]};
        if (matrix.type == ElementType::Float64)
            coordinate.doubles = matrix.row<double>(0) + axis;
        else
            coordinate.floats = matrix.row<float>(0) + axis;
    }
    return withBoxAndSample(std::move(placement), monitor);
}

Placement placeCloud(const std::shared_ptr<const PointCloud>& cloud, const Monitor& monitor) {
    Placement placement = projected(cloud->projection, cloud->size());
    placement.owners = {cloud};
    placement.rows = cloud->rows;
    for (int axis = 0; cloud->size() > 0 && axis < cloud->projection.dimensions; ++axis)
        placement.coordinates[axis] = {.floats = cloud->coordinates.data() + axis, .stride = 3};
    return withBoxAndSample(std::move(placement), monitor);
}

Placement placeMap(const std::shared_ptr<const RowMap>& map, const Monitor& monitor) {
    Placement placement;
    placement.points = map->rows();
    placement.scales.dimensions = map->options.dimensions;
    placement.scales.isMap = true;
    placement.note = map->note;
    placement.owners = {map};
    for (int axis = 0; axis < map->options.dimensions; ++axis)
        placement.coordinates[axis] = {.floats = &map->coordinates[axis],
                                       .stride = map->options.dimensions};
    return withBoxAndSample(std::move(placement), monitor);
}

Placement placeMap(const std::shared_ptr<const PointCloud>& cloud, const Monitor& monitor) {
    Placement placement = placeCloud(cloud, monitor);
    placement.projection.reset();
    placement.isSettling = true;
    placement.scales.isMap = true;
    return placement;
}

Placement placeRows(std::span<const NamedValues> axes, bool areAlike, const Monitor& monitor) {
    Placement placement;
    placement.points = axes.front().values->size();
    placement.scales = fitScales(axes, areAlike, monitor);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const auto numbers = asNumbers(axes[axis].values);
        const AxisScale& scale = placement.scales.axes[axis];
        placement.owners.push_back(numbers);
        placement.coordinates[axis] = {
            .doubles = numbers->data(), .origin = scale.origin, .scale = 1 / scale.unit};
    }
    return withBoxAndSample(std::move(placement), monitor);
}

Vector3 project(const Projection& projection, const double* row) {
    const std::size_t columns = projection.centre.size();
    Vector3 point{};
    for (int axis = 0; axis < projection.dimensions; ++axis) {
        for (std::size_t column = 0; column < columns; ++column)
            point[axis] += (row[column] - projection.centre[column]) *
                           projection.axes[axis * columns + column];
    }
    return point;
}

} // namespace lloydscope
