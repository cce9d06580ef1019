#pragma once

#include "core/analysis/Placement.h"

namespace lloydscope {

/// Centroids that a user places by hand, as rows in the matrix's units. A drag changes one only
/// along the projection's axes, so it keeps whatever the picture cannot show.
class SeedSketch {
public:
    SeedSketch(Projection projection, std::vector<float> seeds)
        : m_projection(std::move(projection)), m_seeds(std::move(seeds)) {}

    const std::vector<float>& seeds() const { return m_seeds; }
    int count() const { return int(m_seeds.size() / columns()); }
    std::vector<Vector3> places() const;

    /// Returns the new one's index.
    int add(const Vector3& place);
    void move(int seed, const Vector3& place);
    void remove(int seed);

private:
    std::size_t columns() const { return m_projection.centre.size(); }

    Projection m_projection;
    std::vector<float> m_seeds;
};

} // namespace lloydscope
