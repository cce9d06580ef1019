#include "core/kmeans/CentroidRecorder.h"

#include "core/data/Matrix.h"

#include <algorithm>
#include <cstring>

namespace lloydscope {

void CentroidRecorder::record(std::span<Step> steps, std::span<const float> used) {
    const std::int64_t columns = m_engine.columns();
    const Matrix all{used.data(), std::ssize(steps) * m_k, int(columns)};
    const std::int64_t grain = 1 + 131072 / columns;

    std::vector<std::uint8_t> changed(all.rows);
    m_engine.forEachRange(all.rows, grain, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t index = first; index < end; ++index) {
            if (index < m_k && m_last.empty()) {
                changed[index] = 1;
                continue;
            }
            const float* before = index < m_k ? &m_last[index * columns] : all.row(index - m_k);
            changed[index] =
                std::memcmp(all.row(index), before, columns * sizeof(float)) != 0 ? 1 : 0;
        }
    });

    std::vector<float*> targets(all.rows);
    std::int64_t start = 0;
    for (Step& step : steps) {
        for (int cluster = 0; cluster < m_k; ++cluster) {
            if (changed[start + cluster] != 0)
                step.changedClusters.push_back(cluster);
        }
        step.changedCentroids.resize(step.changedClusters.size() * columns);
        for (std::int64_t place = 0; place < std::ssize(step.changedClusters); ++place)
            targets[start + step.changedClusters[place]] = &step.changedCentroids[place * columns];
        start += m_k;
    }

    m_last.resize(m_k * columns);
    const std::int64_t lastStart = all.rows - m_k;
    m_engine.forEachRange(all.rows, grain, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t index = first; index < end; ++index) {
            if (targets[index] != nullptr)
                std::copy_n(all.row(index), columns, targets[index]);
            if (index >= lastStart)
                std::copy_n(all.row(index), columns, &m_last[(index - lastStart) * columns]);
        }
    });
}

} // namespace lloydscope
