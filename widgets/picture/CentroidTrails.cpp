#include "widgets/picture/CentroidTrails.h"

#include <cmath>
#include <utility>

namespace lloydscope {

void CentroidTrails::extend(const History& history, int iteration, const Projection& projection) {
    const std::size_t columns = projection.centre.size();
    while (m_iterations < iteration) {
        const Step& step = history.step(++m_iterations);
        m_ends.resize(step.k);
        for (std::size_t index = 0; index < step.changedClusters.size(); ++index) {
            advance(step, step.changedClusters[index],
                    projection.apply(&step.changedCentroids[index * columns]));
        }
    }
}

void CentroidTrails::extend(const History& history, int iteration,
                            const std::shared_ptr<const Placement>& placement) {
    while (m_iterations < iteration) {
        const Step& step = history.step(++m_iterations);
        m_ends.resize(step.k);
        MemberMeans& members =
            m_members ? *m_members : m_members.emplace(placement, step.labels, step.k);
        for (const Move& move : step.moves)
            members.move(move.row, move.from, move.to);
        for (int cluster = 0; cluster < step.k; ++cluster)
            advance(step, cluster, members.of(cluster));
    }
}

void CentroidTrails::advance(const Step& step, int cluster, const std::array<float, 3>& position) {
    const std::array<float, 3> from = std::exchange(m_ends[cluster], position);
    if (step.kind != StepKind::Start && from != position && !std::isnan(from[0] + position[0]))
        m_legs.push_back({m_iterations, cluster, from, position});
}

std::vector<float> CentroidTrails::lines(int iteration, std::optional<int> only) const {
    std::vector<float> coordinates;
    for (const Leg& leg : m_legs) {
        if (leg.iteration > iteration)
            break;
        if (only && leg.cluster != *only)
            continue;
        coordinates.insert(coordinates.end(), leg.from.begin(), leg.from.end());
        coordinates.insert(coordinates.end(), leg.to.begin(), leg.to.end());
    }
    return coordinates;
}

} // namespace lloydscope
