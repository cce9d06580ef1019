#include "core/analysis/Placement.h"

#include "core/analysis/ValueSpread.h"
#include "core/data/Memory.h"
#include "core/data/RowSample.h"
#include "core/data/Text.h"

#include <cmath>

namespace lloydscope {
namespace {

constexpr float nowhere = std::numeric_limits<float>::quiet_NaN();

AxisScales fitScales(std::span<const NamedValues> axes, Monitor& monitor) {
    AxisScales scales;
    scales.dimensions = int(axes.size());
    double shortest = std::numeric_limits<double>::max();
    double longest = 0;
    for (int axis = 0; axis < scales.dimensions; ++axis) {
        monitor.throwIfCancelled();
        const ValueSpread spread(*axes[axis].values);
        // Halves, since the whole range may be more than a double holds.
        const double half = spread.maximum / 2 - spread.minimum / 2;
        // Measured from the median, the bulk keeps its digits in float32 despite any offset.
        scales.axes[axis] = {axes[axis].name, spread.quantile(0.5), half > 0 ? half : 1,
                             spread.isWhole};
        shortest = std::min(shortest, half);
        longest = std::max(longest, half);
    }
    scales.keepsShape = shortest > longest / 2;
    for (int axis = 0; scales.keepsShape && axis < scales.dimensions; ++axis)
        scales.axes[axis].unit = longest;
    return scales;
}

void chooseCloud(Placement& placement, std::int64_t maxPoints) {
    const std::int64_t rows = std::ssize(placement.coordinates) / 3;
    const std::vector<std::int64_t> ranks = sampleRows(rows - placement.rowsWithGaps, maxPoints);
    PointCloud& cloud = placement.cloud;
    cloud.coordinates.reserve(3 * ranks.size());
    auto next = ranks.begin();
    for (std::int64_t row = 0, rank = 0; next != ranks.end(); ++row) {
        const float* place = &placement.coordinates[3 * row];
        if (std::isnan(*place) || rank++ != *next)
            continue;
        ++next;
        cloud.coordinates.insert(cloud.coordinates.end(), place, place + 3);
        if (std::ssize(ranks) < rows)
            cloud.rows.push_back(row);
    }
}

} // namespace

Placement placeRows(std::span<const NamedValues> axes, std::int64_t maxPoints, Monitor& monitor) {
    const std::int64_t rows = axes.front().values->size();
    requireMemory(double(rows + 2 * std::min(rows, maxPoints)) * 3 * sizeof(float),
                  "Drawing " + formatCount(rows, "row"));
    Placement placement;
    placement.scales = fitScales(axes, monitor);
    placement.coordinates.resize(3 * rows);
    for (std::int64_t row = 0; row < rows; ++row) {
        if (row % 65'536 == 0)
            monitor.report(Phase::Projecting, double(row) / double(rows));
        float* place = &placement.coordinates[3 * row];
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            const double value = axes[axis].values->number(row);
            place[axis] = float(placement.scales.axes[axis].coordinate(value));
        }
        if (!std::isfinite(place[0] + place[1] + place[2])) {
            std::fill_n(place, 3, nowhere);
            ++placement.rowsWithGaps;
        }
    }
    chooseCloud(placement, maxPoints);
    return placement;
}

MemberMeans::MemberMeans(std::shared_ptr<const Placement> placement,
                         std::span<const std::int32_t> labels, int k)
    : m_placement(std::move(placement)), m_sums(k) {
    for (std::int64_t row = 0; row < std::ssize(labels); ++row)
        add(row, labels[row], 1);
}

void MemberMeans::move(std::int64_t row, int from, int to) {
    add(row, from, -1);
    add(row, to, 1);
}

std::array<float, 3> MemberMeans::of(int cluster) const {
    const Sum& sum = m_sums[cluster];
    std::array mean{nowhere, nowhere, nowhere};
    for (int axis = 0; sum.rows > 0 && axis < 3; ++axis)
        mean[axis] = float(sum.coordinates[axis] / double(sum.rows));
    return mean;
}

void MemberMeans::add(std::int64_t row, int cluster, int sign) {
    const float* place = &m_placement->coordinates[3 * row];
    if (std::isnan(*place))
        return;
    Sum& sum = m_sums[cluster];
    sum.rows += sign;
    for (int axis = 0; axis < 3; ++axis)
        sum.coordinates[axis] += sign * double(place[axis]);
}

} // namespace lloydscope
