#include "core/kmeans/Balance.h"

#include "core/kmeans/Distance.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lloydscope {
namespace {

/// Puts two centroids on either side of where `stays` is, so that they share its rows about evenly.
template <Real T>
void split(T* stays, T* comes, int columns, double meanError) {
    // Much nearer than an eighth of a typical radius, half precision could not tell them apart.
    // Much farther, they would lose rows to their neighbours.
    const double apart = squaredDistance(stays, comes, columns);
    const double share = (apart > meanError ? std::sqrt(meanError / apart) : 1) / 8;
    constexpr double largest = std::numeric_limits<float>::max();
    for (int column = 0; column < columns; ++column) {
        const double mean = stays[column];
        const double step = (comes[column] - mean) * share;
        comes[column] = T(mean + step);
        stays[column] = T(std::clamp(mean - step, -largest, largest));
    }
}

} // namespace

void rebalance(HostMatrix& centroids, std::span<const std::int64_t> counts, double meanError) {
    std::vector<std::pair<std::int64_t, std::int64_t>> bySize(counts.size());
    for (std::int64_t cluster = 0; cluster < std::ssize(counts); ++cluster)
        bySize[cluster] = {counts[cluster], cluster};
    std::ranges::sort(bySize);
    for (std::size_t rank = 0; 2 * rank + 1 < bySize.size(); ++rank) {
        const auto [fewRows, small] = bySize[rank];
        const auto [manyRows, large] = bySize[bySize.size() - 1 - rank];
        if (manyRows < 2 || manyRows < 3 * fewRows)
            break;
        withPointType(centroids.type(), [&]<typename T>(T) {
            split(centroids.row<T>(large), centroids.row<T>(small), centroids.columns(),
                  std::max(meanError, 0.0));
        });
    }
}

} // namespace lloydscope
