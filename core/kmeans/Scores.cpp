#include "core/kmeans/Scores.h"

#include "core/data/Memory.h"
#include "core/kmeans/SquaredDistance.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace lloydscope {
namespace {

constexpr double none = std::numeric_limits<double>::quiet_NaN();

/// Renumbers the labels without gaps, and returns each cluster's weight.
std::vector<double> compact(std::vector<std::int32_t>& labels, const Matrix& sample) {
    std::map<std::int32_t, std::int32_t> numbers;
    std::vector<double> clusters;
    for (std::int64_t row = 0; row < sample.rows; ++row) {
        std::int32_t& label = labels[row];
        label = numbers.try_emplace(label, int(numbers.size())).first->second;
        clusters.resize(numbers.size());
        clusters[label] += sample.weight(row);
    }
    return clusters;
}

/// Of one row, from its distances to all, each times the other row's weight.
double silhouette(std::span<const double> distances, std::span<const std::int32_t> labels,
                  std::span<const double> clusters, int own, double ownWeight) {
    if (clusters[own] <= ownWeight)
        return 0;
    // Rows often come sorted by cluster, and with one sum each addition would wait for the last.
    constexpr std::size_t lanes = 4;
    std::vector<double> sums(lanes * clusters.size());
    for (std::size_t other = 0; other < labels.size(); ++other)
        sums[lanes * labels[other] + other % lanes] += distances[other];
    const auto total = [&](int cluster) {
        const double* first = &sums[lanes * cluster];
        return std::accumulate(first, first + lanes, 0.0);
    };
    const double within = total(own) / (clusters[own] - ownWeight);
    double nearest = HUGE_VAL;
    for (int cluster = 0; cluster < std::ssize(clusters); ++cluster) {
        if (cluster != own)
            nearest = std::min(nearest, total(cluster) / clusters[cluster]);
    }
    return nearest == within ? 0 : (nearest - within) / std::max(nearest, within);
}

} // namespace

double calinskiHarabasz(const ClusterSums& sums, std::span<const float> centroids, double inertia,
                        std::int64_t countingRows) {
    const int columns = sums.layout().columns();
    std::vector<int> filled;
    double weight = 0;
    for (int cluster = 0; cluster < sums.k(); ++cluster) {
        weight += sums.weight(cluster);
        if (sums.weight(cluster) > 0)
            filled.push_back(cluster);
    }
    const auto k = double(filled.size());
    const auto rows = double(countingRows);
    if (k < 2 || k >= rows)
        return none;
    double between = 0;
    double within = inertia;
    for (int column = 0; column < columns; ++column) {
        const auto sumOf = [&](int cluster) {
            return sums.layout().formats[column].sum(sums.limbs(cluster), column);
        };
        double overall = 0;
        for (const int cluster : filled)
            overall += sumOf(cluster) / weight;
        for (const int cluster : filled) {
            const double size = sums.weight(cluster);
            const double mean = sumOf(cluster) / size;
            const double lag = mean - centroids[std::size_t(cluster) * columns + column];
            between += size * (mean - overall) * (mean - overall);
            within -= size * lag * lag;
        }
    }
    return within > 0 ? between / within * (rows - k) / (k - 1) : 1;
}

std::vector<double> silhouettes(Engine& engine, const RowsAtHand& sample,
                                std::vector<std::vector<std::int32_t>> labellings,
                                Monitor& monitor) {
    const std::int64_t rows = sample.size();
    const std::int64_t count = std::ssize(labellings);
    requireMemory(double(count * rows) * sizeof(double), "The silhouettes");
    const Matrix view = sample.view();
    std::vector<std::vector<double>> clusters(count);
    for (std::int64_t index = 0; index < count; ++index)
        clusters[index] = compact(labellings[index], view);

    std::vector<double> each(count * rows);
    std::atomic<std::int64_t> done = 0;
    const std::int64_t grain = 1 + 2'000'000 / (rows * (sample.columns + count));
    engine.forEachRange(rows, grain, [&](std::int64_t first, std::int64_t end) {
        monitor.report(Phase::Scoring, double(done += end - first) / double(rows));
        std::vector<double> distances(rows);
        for (std::int64_t row = first; row < end; ++row) {
            for (std::int64_t other = 0; other < rows; ++other)
                distances[other] =
                    view.weight(other) *
                    std::sqrt(squaredDistance(sample.at(row), sample.at(other), engine.columns()));
            for (std::int64_t index = 0; index < count; ++index)
                each[index * rows + row] =
                    view.weight(row) * silhouette(distances, labellings[index], clusters[index],
                                                  labellings[index][row], view.weight(row));
        }
    });
    std::vector<double> means(count, none);
    for (std::int64_t index = 0; index < count; ++index) {
        const double* first = &each[index * rows];
        const double weight = std::accumulate(clusters[index].begin(), clusters[index].end(), 0.0);
        if (clusters[index].size() > 1 && std::ssize(clusters[index]) < rows)
            means[index] = std::accumulate(first, first + rows, 0.0) / weight;
    }
    return means;
}

} // namespace lloydscope
