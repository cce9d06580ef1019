#include "core/cpu/CentroidGroups.h"

#include <numeric>

namespace lloydscope::cpu {
namespace {

/// Puts `cut` of the clusters first, on one side of a plane: a few rounds of 2-means with the sizes
/// fixed.
void bisect(const Matrix& centroids, std::span<std::int32_t> clusters, std::size_t cut,
            const Monitor& monitor) {
    std::vector<double> direction(centroids.columns);
    std::vector<std::pair<double, std::int32_t>> heights(clusters.size());
    for (int round = 0; round < 3; ++round) {
        std::ranges::fill(direction, 0);
        for (std::size_t index = 0; index < clusters.size(); ++index) {
            monitor.throwIfCancelled();
            const double weight =
                index < cut ? -1 / double(cut) : 1 / double(clusters.size() - cut);
            const float* centroid = centroids.row(clusters[index]);
            for (int column = 0; column < centroids.columns; ++column)
                direction[column] += weight * centroid[column];
        }
        for (std::size_t index = 0; index < clusters.size(); ++index) {
            monitor.throwIfCancelled();
            heights[index] = {std::transform_reduce(direction.begin(), direction.end(),
                                                    centroids.row(clusters[index]), 0.0),
                              clusters[index]};
        }
        std::ranges::nth_element(heights, heights.begin() + std::ptrdiff_t(cut));
        for (std::size_t index = 0; index < clusters.size(); ++index)
            clusters[index] = heights[index].second;
    }
}

void orderRange(const Matrix& centroids, std::span<std::int32_t> clusters, std::size_t groupSize,
                const Monitor& monitor) {
    if (clusters.size() <= groupSize)
        return;
    const std::size_t cut = ((clusters.size() - 1) / groupSize + 1) / 2 * groupSize;
    bisect(centroids, clusters, cut, monitor);
    orderRange(centroids, clusters.first(cut), groupSize, monitor);
    orderRange(centroids, clusters.subspan(cut), groupSize, monitor);
}

} // namespace

Grouping chooseGrouping(int k, int columns, int mostGroups) {
    const int leastSize = std::clamp(4096 / columns, 32, 96);
    // With long rows, the bounds take at most half as much memory as the matrix.
    const int groups = std::min({k / leastSize, std::clamp(columns / 2, 8, 64), mostGroups});
    if (groups <= 1)
        return {k, k};
    // The kernels take four centroids at a time.
    return {k, ((k - 1) / groups / 4 + 1) * 4};
}

std::vector<std::int32_t> orderIntoGroups(const Matrix& centroids, const Grouping& groups,
                                          const Monitor& monitor) {
    std::vector<std::int32_t> clusters(groups.k);
    std::iota(clusters.begin(), clusters.end(), 0);
    orderRange(centroids, clusters, groups.size, monitor);
    return clusters;
}

} // namespace lloydscope::cpu
