#include "core/kmeans/Worth.h"

#include "core/kmeans/SquaredDistance.h"

#include <algorithm>

namespace lloydscope::worth {
namespace {

/// A row's second nearest centroid is looked for among so many around its own.
constexpr int mostNeighbours = 6;

/// Calls `work` for each of `count` items of `cost` values, on the engine's threads.
template <typename Work>
void forEach(Engine& engine, std::int64_t count, std::int64_t cost, const Monitor& monitor,
             const Work& work) {
    engine.forEachRange(count, 1 + 500'000 / cost, [&](std::int64_t first, std::int64_t end) {
        monitor.throwIfCancelled();
        for (std::int64_t item = first; item < end; ++item)
            work(item);
    });
}

} // namespace

std::vector<double> errors(Engine& engine, const RowsAtHand& sample,
                           std::span<const std::int32_t> labels, std::span<const float> centroids,
                           const Monitor& monitor) {
    std::vector<double> all(sample.size());
    forEach(engine, sample.size(), sample.columns + 4, monitor, [&](std::int64_t index) {
        all[index] = sample.view().weight(index) *
                     squaredDistance(sample.at(index), &centroids[labels[index] * sample.columns],
                                     engine.columns());
    });
    return all;
}

std::vector<Usefulness> usefulness(Engine& engine, const RowsAtHand& sample,
                                   std::span<const std::int32_t> labels,
                                   std::span<const float> centroids, const Monitor& monitor) {
    const std::int64_t columns = sample.columns;
    const std::int64_t k = std::ssize(centroids) / columns;
    const auto distance = [&](const float* values, std::int64_t cluster) {
        return squaredDistance(values, &centroids[cluster * columns], int(columns));
    };
    const std::int64_t each = std::min<std::int64_t>(mostNeighbours, k - 1);
    std::vector<int> neighbours(k * each);
    forEach(engine, k, k * (columns + 4), monitor, [&](std::int64_t cluster) {
        std::vector<std::pair<double, int>> others;
        others.reserve(k);
        for (int other = 0; other < k; ++other) {
            if (other != cluster)
                others.emplace_back(distance(&centroids[cluster * columns], other), other);
        }
        std::ranges::partial_sort(others, others.begin() + each);
        for (std::int64_t rank = 0; rank < each; ++rank)
            neighbours[cluster * each + rank] = others[rank].second;
    });

    std::vector<double> losses(sample.size());
    forEach(engine, sample.size(), each * (columns + 4), monitor, [&](std::int64_t index) {
        double second = std::numeric_limits<double>::max();
        for (const int other : std::span(neighbours).subspan(labels[index] * each, each))
            second = std::min(second, distance(sample.at(index), other));
        losses[index] =
            sample.view().weight(index) * (second - distance(sample.at(index), labels[index]));
    });
    std::vector<Usefulness> all(k);
    for (std::int64_t cluster = 0; cluster < k; ++cluster)
        all[cluster].nearest = neighbours[cluster * each];
    for (std::int64_t index = 0; index < sample.size(); ++index)
        all[labels[index]].loss += losses[index];
    return all;
}

} // namespace lloydscope::worth
