#include "core/io/array/Tiles.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <algorithm>

namespace lloydscope::array {

Tiles::Tiles(Box box, Extent cell, Extent origin)
    : m_box(std::move(box)), m_cell(std::move(cell)), m_first(std::move(origin)) {
    for (std::size_t axis = 0; axis < m_cell.size(); ++axis) {
        const std::int64_t before = (m_box.start[axis] - m_first[axis]) % m_cell[axis];
        m_first[axis] = m_box.start[axis] - before;
        m_counts.push_back((before + m_box.size[axis] - 1) / m_cell[axis] + 1);
        m_count *= m_counts.back();
    }
}

Box Tiles::operator[](std::int64_t index) const {
    Box tile = m_box;
    for (std::size_t axis = m_cell.size(); axis-- > 0; index /= m_counts[axis]) {
        const std::int64_t corner = m_first[axis] + index % m_counts[axis] * m_cell[axis];
        tile.start[axis] = std::max(corner, m_box.start[axis]);
        tile.size[axis] = std::min(corner + m_cell[axis], m_box.start[axis] + m_box.size[axis]) -
                          tile.start[axis];
    }
    return tile;
}

void Tiles::forEach(int workers, const Monitor& monitor,
                    const std::function<void(const Box&, int)>& work) const {
    workers = int(std::min<std::int64_t>(workers, m_count));
    std::atomic<std::int64_t> next = 0;
    std::atomic<bool> hasFailed = false;
    const auto takeTiles = [&](int worker) {
        try {
            // Neighbours share cache lines and pages of the target, so a worker takes a stretch of
            // them. The stretches shrink, so that all workers end together.
            while (next < m_count) {
                const auto stretch = std::max<std::int64_t>(1, (m_count - next) / workers / 2);
                const std::int64_t first = next.fetch_add(stretch);
                const std::int64_t end = std::min(m_count, first + stretch);
                for (std::int64_t index = first; index < end && !hasFailed; ++index) {
                    monitor.throwIfCancelled();
                    work((*this)[index], worker);
                }
            }
        } catch (...) {
            hasFailed = true;
            throw;
        }
    };
    if (workers == 1)
        takeTiles(0);
    else
        tbb::parallel_for(0, workers, takeTiles, tbb::simple_partitioner());
}

int affordableWorkers(const Extent& extent, double bytes) {
    double budget = 0.1 * sizeof(float);
    for (const std::int64_t length : extent)
        budget *= double(length);
    const auto threads =
        double(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
    return int(std::clamp(std::max(budget, 16e6) / bytes, 1.0, threads));
}

} // namespace lloydscope::array
