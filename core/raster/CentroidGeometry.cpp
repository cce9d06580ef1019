#include "core/raster/CentroidGeometry.h"

#include <cmath>
#include <cstdint>

namespace lloydscope {
namespace {

/// A corner of a cell, measured from its site, and the site beyond the edge that starts there.
struct Corner {
    Vector2 at;
    int neighbour = -1;
};

/// Keeps the part of `cell` that is nearer to its own site than to the one at `other`.
void cut(std::vector<Corner>& cell, const Vector2& other, int neighbour,
         std::vector<Corner>& scratch) {
    const auto beyond = [&](const Corner& corner) {
        return (corner.at[0] - other[0] / 2) * other[0] + (corner.at[1] - other[1] / 2) * other[1];
    };
    scratch.clear();
    for (std::size_t index = 0; index < cell.size(); ++index) {
        const Corner& from = cell[index];
        const Corner& to = cell[(index + 1) % cell.size()];
        const bool startsInside = beyond(from) <= 0;
        if (startsInside)
            scratch.push_back(from);
        if (startsInside != (beyond(to) <= 0)) {
            const double share = beyond(from) / (beyond(from) - beyond(to));
            scratch.push_back(
                {{std::lerp(from.at[0], to.at[0], share), std::lerp(from.at[1], to.at[1], share)},
                 startsInside ? neighbour : from.neighbour});
        }
    }
    cell.swap(scratch);
}

double squaredReach(const std::vector<Corner>& cell) {
    double reach = 0;
    for (const Corner& corner : cell)
        reach = std::max(reach, corner.at[0] * corner.at[0] + corner.at[1] * corner.at[1]);
    return reach;
}

std::vector<Vector3> projectCentroids(const Projection& projection, const Matrix& centroids) {
    std::vector<Vector3> places(centroids.rows);
    RowReader<double> reader(centroids);
    for (std::int64_t cluster = 0; cluster < centroids.rows; ++cluster)
        places[cluster] = project(projection, reader[cluster]);
    return places;
}

double squaredGap(const Vector3& one, const Vector3& other) {
    const Vector3 gap = minus(one, other);
    return dot(gap, gap);
}

/// On a map a cluster may be bent, or lie on several islands, and then its mean is in empty space.
/// This climbs from there to where the `members` are dense, and ends on one if none is near.
Vector3 amidMembers(Vector3 place, std::span<const Vector3> members) {
    double spread = 0;
    for (const Vector3& member : members)
        spread += squaredGap(member, place) / double(members.size());
    if (spread == 0)
        return place;
    for (int round = 0; round < 8; ++round) {
        Vector3 sum{};
        double total = 0;
        for (const Vector3& member : members) {
            const double closeness = 1 / (0.5 + squaredGap(member, place) / spread);
            const double weight = closeness * closeness * closeness;
            total += weight;
            for (int axis = 0; axis < 3; ++axis)
                sum[axis] += weight * member[axis];
        }
        place = {sum[0] / total, sum[1] / total, sum[2] / total};
    }
    const Vector3& nearest = *std::ranges::min_element(
        members, {}, [&](const Vector3& member) { return squaredGap(member, place); });
    return squaredGap(nearest, place) > spread / double(members.size()) ? nearest : place;
}

} // namespace

double CentroidPaths::workToExtend(const Moment& moment) const {
    const History& history = moment.history();
    if (!m_placement || m_placement->isSettling || history.iterations() == 0 ||
        history.step(1).k > mostCentroids)
        return 0;
    const double ofPass = lacksMeansOfPass(moment) ? 1 + 10 * double(m_placement->points) : 0;
    if (iterations() >= history.iterations())
        return ofPass;
    if (!history.canStep() && !moment.last())
        return 0;
    const auto& projection = m_placement->projection;
    if (!projection || !m_placement->projectsCentroids()) {
        const double climbing =
            m_placement->scales.isMap ? 100.0 * double(m_placement->sample.size()) : 0;
        return 1 + ofPass + climbing * (history.iterations() - iterations()) +
               10 * double(movesBetween(history, iterations(), history.iterations()));
    }
    const int passes = history.passes() - int(m_passPlaces.size());
    return 3.0 * (passes + history.iterations() - iterations()) * history.step(1).k *
           double(projection->centre.size());
}

void CentroidPaths::extend(const Moment& moment, const Monitor& monitor) {
    if (workToExtend(moment) == 0)
        return;
    const History& history = moment.history();
    takePasses(moment, monitor);
    const auto append = [this](std::vector<Vector3> places) {
        m_places.push_back(std::make_shared<const std::vector<Vector3>>(std::move(places)));
    };
    while (history.canStep() && iterations() < history.iterations()) {
        monitor.throwIfCancelled();
        append(placesAfter(history.step(iterations() + 1), monitor));
        history.release(iterations());
    }
    if (const auto& last = moment.last(); last && iterations() < last->iteration) {
        m_places.resize(last->iteration - 1);
        append(placesOf(*last, monitor));
    }
}

std::span<const Vector3> CentroidPaths::at(int position) const {
    const auto& all = position < 1 ? m_passPlaces : m_places;
    const std::ptrdiff_t index = position - 1 + (position < 1 ? std::ssize(all) : 0);
    if (index < 0 || index >= std::ssize(all) || !all[index])
        return {};
    return *all[index];
}

bool CentroidPaths::lacksMeansOfPass(const Moment& moment) const {
    return moment.pass() > 0 && moment.hasLabels() && !m_placement->projectsCentroids() &&
           at(moment.position()).empty();
}

void CentroidPaths::takePasses(const Moment& moment, const Monitor& monitor) {
    using Places = const std::vector<Vector3>;
    const History& history = moment.history();
    const auto& projection = m_placement->projection;
    while (std::ssize(m_passPlaces) < history.passes()) {
        monitor.throwIfCancelled();
        const Matrix& centroids = history.passCentroids(int(m_passPlaces.size()) + 1);
        m_passPlaces.push_back(
            projection && m_placement->projectsCentroids()
                ? std::make_shared<Places>(projectCentroids(*projection, centroids))
                : nullptr);
    }
    if (lacksMeansOfPass(moment)) {
        // With sums of its own, since later iterations go on from ours.
        m_passPlaces[moment.pass() - 1] =
            std::make_shared<Places>(placesIn(m_placement, *moment.snapshot(monitor), monitor));
    }
}

void CentroidPaths::add(std::int64_t point, int cluster, int sign) {
    if (point < 0 || cluster < 0)
        return;
    const Vector3 place = m_placement->at(point);
    if (!isFinite(place))
        return;
    Sum& sum = m_sums[cluster];
    sum.rows += sign;
    for (int axis = 0; axis < 3; ++axis)
        sum.coordinates[axis] += sign * place[axis];
}

void CentroidPaths::addAll(std::span<const std::int32_t> labels, int k, const Monitor& monitor) {
    m_sums.assign(k, {});
    for (std::int64_t point = 0; point < m_placement->points; ++point) {
        if (point % (1 << 20) == 0)
            monitor.throwIfCancelled();
        add(point, labels[m_placement->row(point)], 1);
    }
    if (m_placement->scales.isMap)
        m_sampleLabels = m_placement->sampleLabels(labels);
}

std::vector<Vector3> CentroidPaths::means() const {
    std::vector<Vector3> places;
    places.reserve(m_sums.size());
    for (const Sum& sum : m_sums) {
        const double rows = sum.rows > 0 ? double(sum.rows) : std::nan("");
        places.push_back(
            {sum.coordinates[0] / rows, sum.coordinates[1] / rows, sum.coordinates[2] / rows});
    }
    std::vector<std::vector<Vector3>> members(m_sampleLabels.empty() ? 0 : places.size());
    for (std::size_t index = 0; index < m_sampleLabels.size(); ++index) {
        if (const int cluster = m_sampleLabels[index]; cluster >= 0)
            members[cluster].push_back(m_placement->at(m_placement->sample[index]));
    }
    for (std::size_t cluster = 0; cluster < members.size(); ++cluster)
        places[cluster] = amidMembers(places[cluster], members[cluster]);
    return places;
}

std::vector<Vector3> CentroidPaths::placesAfter(const RecordedIteration& step,
                                                const Monitor& monitor) {
    if (const auto& projection = m_placement->projection;
        projection && m_placement->projectsCentroids()) {
        std::vector<Vector3> places =
            m_places.empty() ? std::vector<Vector3>(step.k) : *m_places.back();
        RowReader<double> centroids(step.changedCentroids);
        for (std::int64_t index = 0; const int cluster : step.changedClusters)
            places[cluster] = project(*projection, centroids[index++]);
        return places;
    }
    if (step.kind == IterationKind::Start)
        addAll(step.labels, step.k, monitor);
    for (const Move& move : step.moves) {
        const std::int64_t point = m_placement->point(move.row);
        add(point, move.from, -1);
        add(point, move.to, 1);
        const std::span sample = std::span(m_placement->sample).first(m_sampleLabels.size());
        if (const auto found = std::ranges::lower_bound(sample, point);
            found != sample.end() && *found == point)
            m_sampleLabels[found - sample.begin()] = move.to;
    }
    return means();
}

std::vector<Vector3> CentroidPaths::placesOf(const Snapshot& snapshot, const Monitor& monitor) {
    const auto& projection = m_placement->projection;
    if (!projection || !m_placement->projectsCentroids()) {
        addAll(snapshot.labels, snapshot.k(), monitor);
        return means();
    }
    return projectCentroids(*projection, snapshot.centroids);
}

std::vector<std::array<Vector2, 2>> voronoiBorders(std::span<const Vector3> sites, const Box& box) {
    std::vector<int> order(sites.size());
    std::iota(order.begin(), order.end(), 0);
    const auto place = [&](int site) { return Vector2{sites[site][0], sites[site][1]}; };
    std::ranges::stable_sort(order, {}, place);
    const auto twins = std::ranges::unique(order, {}, place);
    order.erase(twins.begin(), twins.end());

    std::vector<std::array<Vector2, 2>> borders;
    std::vector<Corner> scratch;
    for (std::int64_t rank = 0; rank < std::ssize(order); ++rank) {
        const auto [x, y] = place(order[rank]);
        std::vector<Corner> cell{{{box.low[0] - x, box.low[1] - y}},
                                 {{box.high[0] - x, box.low[1] - y}},
                                 {{box.high[0] - x, box.high[1] - y}},
                                 {{box.low[0] - x, box.high[1] - y}}};
        // A site twice as far away as the cell's farthest corner cannot cut it.
        double limit = 4 * squaredReach(cell);
        const auto meet = [&](std::int64_t otherRank) {
            if (otherRank < 0 || otherRank >= std::ssize(order))
                return false;
            const int other = order[otherRank];
            const Vector2 offset{sites[other][0] - x, sites[other][1] - y};
            if (offset[0] * offset[0] + offset[1] * offset[1] < limit) {
                cut(cell, offset, other, scratch);
                limit = 4 * squaredReach(cell);
            }
            return offset[0] * offset[0] < limit;
        };
        for (std::int64_t step = 1, sides = 1; sides > 0; ++step)
            sides = int(meet(rank - step)) + int(meet(rank + step));

        for (std::size_t index = 0; index < cell.size(); ++index) {
            const Vector2& from = cell[index].at;
            const Vector2& to = cell[(index + 1) % cell.size()].at;
            if (cell[index].neighbour > order[rank])
                borders.push_back({{{from[0] + x, from[1] + y}, {to[0] + x, to[1] + y}}});
        }
    }
    return borders;
}

} // namespace lloydscope
