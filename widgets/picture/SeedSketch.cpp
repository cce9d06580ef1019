#include "widgets/picture/SeedSketch.h"

#include <limits>

namespace lloydscope {

std::vector<Vector3> SeedSketch::places() const {
    std::vector<Vector3> all(count());
    for (std::size_t seed = 0; seed < all.size(); ++seed)
        all[seed] = project(m_projection, &m_seeds[seed * columns()]);
    return all;
}

int SeedSketch::add(const Vector3& place) {
    m_seeds.insert(m_seeds.end(), m_projection.centre.begin(), m_projection.centre.end());
    move(count() - 1, place);
    return count() - 1;
}

void SeedSketch::move(int seed, const Vector3& place) {
    constexpr double largest = std::numeric_limits<float>::max();
    float* values = &m_seeds[seed * columns()];
    const Vector3 before = project(m_projection, values);
    for (std::size_t column = 0; column < columns(); ++column) {
        double value = values[column];
        for (int axis = 0; axis < m_projection.dimensions; ++axis)
            value += (place[axis] - before[axis]) * m_projection.axes[axis * columns() + column];
        values[column] = float(std::clamp(value, -largest, largest));
    }
}

void SeedSketch::remove(int seed) {
    const auto first = m_seeds.begin() + std::ptrdiff_t(seed * columns());
    m_seeds.erase(first, first + std::ptrdiff_t(columns()));
}

} // namespace lloydscope
