#include "core/kmeans/Stability.h"

#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Random.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {

double stabilityOf(const Matrix& rows, std::span<const std::int32_t> labels, const Options& options,
                   const SampleEngineMaker& makeEngine, const Monitor& monitor) {
    constexpr int trials = 4;
    constexpr std::int64_t mostRows = 3000;
    // A few stray rows say nothing about K.
    constexpr int leastRows = 10;
    const std::int64_t k = options.k;
    const std::int64_t count = std::min(mostRows, rows.rows * 4 / 5);
    if (k < 2 || k > mostStableK || count < leastRows * k)
        return std::nan("");
    std::vector<double> sums(k);
    std::vector<int> rowsSeen(k);
    for (int trial = 0; trial < trials; ++trial) {
        const Shuffle order(rows.rows, options.seed + trial);
        std::vector<std::int64_t> chosen(count);
        for (std::int64_t place = 0; place < count; ++place)
            chosen[place] = order[place];
        std::ranges::sort(chosen);
        const HostMatrix part = rows.copyRows(chosen);
        Monitor quiet(&monitor);
        const Run run = runLloyd(*makeEngine(part),
                                 {.k = options.k,
                                  .seed = options.seed,
                                  .history = false,
                                  .spherical = options.spherical},
                                 quiet);
        monitor.throwIfCancelled();
        std::vector<int> shared(k * k);
        std::vector<int> before(k);
        for (std::int64_t place = 0; place < count; ++place) {
            ++shared[labels[chosen[place]] * k + run.last.labels[place]];
            ++before[labels[chosen[place]]];
        }
        for (std::int64_t cluster = 0; cluster < k; ++cluster) {
            double best = 0;
            for (std::int64_t other = 0; other < k; ++other) {
                if (const double both = shared[cluster * k + other]; both > 0)
                    best = std::max(
                        best, both / (before[cluster] + double(run.last.counts[other]) - both));
            }
            sums[cluster] += best;
            rowsSeen[cluster] += before[cluster];
        }
    }
    double least = 1;
    for (std::int64_t cluster = 0; cluster < k; ++cluster) {
        if (rowsSeen[cluster] >= leastRows * trials)
            least = std::min(least, sums[cluster] / trials);
    }
    return least;
}

} // namespace lloydscope
