#pragma once

#include "core/analysis/Placement.h"
#include "core/kmeans/History.h"

#include <optional>

namespace lloydscope {

/// The paths of one run's centroids through the picture. Each step is taken in once.
class CentroidTrails {
public:
    /// Takes in the steps up to `iteration` that it does not have yet.
    void extend(const History& history, int iteration, const Projection& projection);
    /// The same for centroids that sit at the mean place of their members.
    void extend(const History& history, int iteration,
                const std::shared_ptr<const Placement>& placement);

    /// The paths up to `iteration`, of all clusters or only one, as lines of six coordinates each.
    std::vector<float> lines(int iteration, std::optional<int> only) const;

private:
    struct Leg {
        int iteration;
        int cluster;
        std::array<float, 3> from;
        std::array<float, 3> to;
    };

    void advance(const Step& step, int cluster, const std::array<float, 3>& position);

    int m_iterations = 0;
    std::optional<MemberMeans> m_members;
    std::vector<std::array<float, 3>> m_ends;
    std::vector<Leg> m_legs;
};

} // namespace lloydscope
