#pragma once

#include "core/raster/Placement.h"

namespace lloydscope {

/// Centroids that a user places by hand, as rows in the matrix's units. A drag changes one only
/// along the projection's axes, so it keeps whatever the picture cannot show.
class SeedSketch {
public:
    SeedSketch(Projection projection, std::vector<double> seeds);

    /// For the cosine's centroids, which are drawn at their members' mean. They keep their values
    /// until they are moved. Places that are not one for each seed, or not finite, are ignored.
    void showAt(std::span<const Vector3> places);

    const std::vector<double>& seeds() const { return m_seeds; }
    int count() const { return int(m_places.size()); }
    const std::vector<Vector3>& places() const { return m_places; }

    /// Returns the new one's index.
    int add(const Vector3& place);
    void move(int seed, const Vector3& place);
    void remove(int seed);

private:
    std::size_t columns() const { return m_projection.centre.size(); }

    Projection m_projection;
    std::vector<double> m_seeds;
    std::vector<Vector3> m_places;
    /// For each seed, the factor that takes it to where it is shown.
    std::vector<double> m_factors;
};

} // namespace lloydscope
