#include "widgets/picture/CentroidTrails.h"

namespace lloydscope {

void CentroidTrails::extend(const History& history, int iteration, const Projection& projection) {
    const std::size_t columns = projection.centre.size();
    while (m_iterations < iteration) {
        const Step& step = history.step(++m_iterations);
        m_ends.resize(step.k);
        for (std::size_t index = 0; index < step.changedClusters.size(); ++index) {
            const int cluster = step.changedClusters[index];
            const auto position = projection.apply(&step.changedCentroids[index * columns]);
            if (step.kind != StepKind::Start)
                m_legs.push_back({m_iterations, cluster, m_ends[cluster], position});
            m_ends[cluster] = position;
        }
    }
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
