#include "app/model/SeedJobs.h"

#include "app/model/ViewJobs.h"
#include "core/base/Parallel.h"
#include "core/kmeans/Distance.h"
#include "core/pipeline/PreparedData.h"
#include "core/pipeline/engines/Cluster.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

/// Calls `take(row, distanceTo)` for every row, on all threads. `distanceTo(seed)` is squared.
void measureToSeeds(const Snapshot& first, const Matrix& rows, const Monitor& monitor,
                    const auto& take) {
    const std::int64_t grain = 1 + (1 << 14) / rows.columns;
    withPointType(rows.type, [&]<typename T>(T) {
        Workers(0).forEachRange(rows.rows, grain, [&](std::int64_t row, std::int64_t end) {
            monitor.throwIfCancelled();
            RowReader<T> reader(rows);
            for (; row < end; ++row) {
                take(row, [&, values = reader[row]](int seed) {
                    return squaredDistance<T>(values, first.centroids.row<T>(seed), rows.columns);
                });
            }
        });
    });
}

} // namespace

bool canShadeBySeeds(const Matrix& rows, int k) {
    return rows.rows > 0 && double(rows.rows) * (20 + double(rows.columns) * k) <= 1e9;
}

Colouring shadeBySeeds(const Moment& first, int count, const Matrix& rows, const Monitor& monitor) {
    Annotation chances = Annotation::zeros(rows.rows, false);
    measureToSeeds(*first.snapshot(monitor), rows, monitor,
                   [&](std::int64_t row, const auto& distanceTo) {
                       double least = distanceTo(0);
                       for (int seed = 1; seed < count; ++seed)
                           least = std::min(least, distanceTo(seed));
                       chances.numbers[row] = rows.weight(row) * least;
                   });
    Colouring shading = colourRows({}, chances, false, monitor);
    shading.scale.reset();
    // With few tones, a crowded pixel has a commonest one.
    constexpr int tones = 12;
    std::ranges::fill(shading.counts, 0);
    for (std::uint8_t& shade : shading.shades) {
        shade = std::uint8_t(std::min(shade * tones / Colouring::levels, tones - 1));
        ++shading.counts[shade];
    }
    constexpr Rgb grey = rgb(176, 184, 196);
    constexpr Rgb red = rgb(214, 24, 24);
    for (int tone = 0; tone < tones; ++tone)
        shading.colours.push_back(blend(grey, red, float(tone) / (tones - 1)));
    return shading;
}

Moment seedsAsRows(const Moment& first, const Matrix& rows, const Monitor& monitor) {
    const auto snapshot = first.snapshot(monitor);
    std::vector<float> distances(rows.rows);
    measureToSeeds(*snapshot, rows, monitor, [&](std::int64_t row, const auto& distanceTo) {
        distances[row] = float(std::sqrt(distanceTo(snapshot->labels[row])));
    });
    std::vector<std::int64_t> nearest(snapshot->k(), -1);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
        if (std::int64_t& best = nearest[snapshot->labels[row]];
            best < 0 || distances[row] < distances[best])
            best = row;
    }
    std::vector<std::int32_t> labels(rows.rows, -1);
    for (int seed = 0; seed < snapshot->k(); ++seed) {
        if (nearest[seed] >= 0)
            labels[nearest[seed]] = seed;
    }
    return momentOf(std::move(labels), snapshot->k());
}

Moment trialOf(const Dataset& dataset, std::span<const double> seeds, Monitor& monitor) {
    const int k = int(std::ssize(seeds) / dataset.matrix.columns());
    Options options = underRecipe(
        {.k = k, .init = Init::Given, .maxIterations = 1, .history = false}, dataset.info.recipe);
    options.engine = EngineKind::Cpu;
    return momentOf(cluster(dataset.matrix.view(), options, monitor, seeds).last.labels, k);
}

} // namespace lloydscope
