#include "widgets/picture/SeedSketch.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace lloydscope {

SeedSketch::SeedSketch(Projection projection, std::vector<double> seeds)
    : m_projection(std::move(projection)), m_seeds(std::move(seeds)) {
    for (std::size_t first = 0; first < m_seeds.size(); first += columns())
        m_places.push_back(project(m_projection, &m_seeds[first]));
    m_factors.assign(m_places.size(), 1);
}

void SeedSketch::showAt(std::span<const Vector3> places) {
    if (places.size() != m_places.size())
        return;
    const Vector3 zero = project(m_projection, std::vector<double>(columns()).data());
    for (std::size_t seed = 0; seed < places.size(); ++seed) {
        if (!std::isfinite(dot(places[seed], places[seed])))
            continue;
        // The mean is the centroid, shortened. A drag starts from that, so a short one turns the
        // centroid only a little.
        const Vector3 ray = minus(std::exchange(m_places[seed], places[seed]), zero);
        if (const double factor = dot(minus(places[seed], zero), ray) / dot(ray, ray); factor > 0)
            m_factors[seed] = std::min(factor, 1.0);
    }
}

int SeedSketch::add(const Vector3& place) {
    m_seeds.insert(m_seeds.end(), m_projection.centre.begin(), m_projection.centre.end());
    m_places.emplace_back();
    m_factors.push_back(1);
    move(count() - 1, place);
    return count() - 1;
}

void SeedSketch::move(int seed, const Vector3& place) {
    constexpr double largest = std::numeric_limits<float>::max();
    double* values = &m_seeds[seed * columns()];
    const double factor = std::exchange(m_factors[seed], 1);
    for (double& value : std::span(values, columns()))
        value *= factor;
    const Vector3 before = project(m_projection, values);
    for (std::size_t column = 0; column < columns(); ++column) {
        double value = values[column];
        for (int axis = 0; axis < m_projection.dimensions; ++axis)
            value += (place[axis] - before[axis]) * m_projection.axes[axis * columns() + column];
        values[column] = std::clamp(value, -largest, largest);
    }
    m_places[seed] = project(m_projection, values);
}

void SeedSketch::remove(int seed) {
    const auto first = m_seeds.begin() + std::ptrdiff_t(seed * columns());
    m_seeds.erase(first, first + std::ptrdiff_t(columns()));
    m_places.erase(m_places.begin() + seed);
    m_factors.erase(m_factors.begin() + seed);
}

} // namespace lloydscope
