#include "core/analysis/CentroidPaths.h"

#include <cmath>

namespace lloydscope {

double CentroidPaths::workToExtend(const Moment& moment) const {
    const History& history = moment.history();
    if (!m_placement || iterations() >= history.iterations() || history.step(1).k > mostCentroids)
        return 0;
    if (!history.canStep() && !moment.last())
        return 0;
    const auto& projection = m_placement->projection;
    if (!projection || !m_placement->projectsCentroids())
        return 1 + 10 * double(movesBetween(history, iterations(), history.iterations()));
    return 3.0 * (history.iterations() - iterations()) * history.step(1).k *
           double(projection->centre.size());
}

void CentroidPaths::extend(const Moment& moment, const Monitor& monitor) {
    if (workToExtend(moment) == 0)
        return;
    const History& history = moment.history();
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

std::span<const Vector3> CentroidPaths::at(int iteration) const {
    if (iteration < 1 || iteration > iterations() || !m_places[iteration - 1])
        return {};
    return *m_places[iteration - 1];
}

void CentroidPaths::add(std::int64_t point, int cluster, int sign) {
    if (point < 0 || cluster < 0)
        return;
    const Vector3 place = m_placement->at(point);
    if (!std::isfinite(place[0] + place[1] + place[2]))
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
}

std::vector<Vector3> CentroidPaths::means() const {
    std::vector<Vector3> places;
    places.reserve(m_sums.size());
    for (const Sum& sum : m_sums) {
        const double rows = sum.rows > 0 ? double(sum.rows) : std::nan("");
        places.push_back(
            {sum.coordinates[0] / rows, sum.coordinates[1] / rows, sum.coordinates[2] / rows});
    }
    return places;
}

std::vector<Vector3> CentroidPaths::placesAfter(const RecordedStep& step, const Monitor& monitor) {
    if (const auto& projection = m_placement->projection;
        projection && m_placement->projectsCentroids()) {
        std::vector<Vector3> places =
            m_places.empty() ? std::vector<Vector3>(step.k) : *m_places.back();
        for (std::size_t index = 0; index < step.changedClusters.size(); ++index) {
            places[step.changedClusters[index]] =
                project(*projection, &step.changedCentroids[index * projection->centre.size()]);
        }
        return places;
    }
    if (step.kind == StepKind::Start)
        addAll(step.labels, step.k, monitor);
    for (const Move& move : step.moves) {
        const std::int64_t point = m_placement->point(move.row);
        add(point, move.from, -1);
        add(point, move.to, 1);
    }
    return means();
}

std::vector<Vector3> CentroidPaths::placesOf(const Snapshot& snapshot, const Monitor& monitor) {
    const auto& projection = m_placement->projection;
    if (!projection || !m_placement->projectsCentroids()) {
        addAll(snapshot.labels, snapshot.k(), monitor);
        return means();
    }
    std::vector<Vector3> places(snapshot.k());
    for (std::size_t cluster = 0; cluster < places.size(); ++cluster)
        places[cluster] =
            project(*projection, &snapshot.centroids[cluster * projection->centre.size()]);
    return places;
}

} // namespace lloydscope
