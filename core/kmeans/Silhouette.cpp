#include "core/kmeans/Silhouette.h"

#include "core/base/Memory.h"
#include "core/base/Simd.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kmeans/Silhouette.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// Rows are scored in strips. Each row of a strip has a vector lane of its own, and no product is
// fused, so every instruction set gives the same bits.
#ifndef LLOYDSCOPE_SILHOUETTE_STRIP
#define LLOYDSCOPE_SILHOUETTE_STRIP
namespace lloydscope {
constexpr std::int64_t stripRows = 16;
} // namespace lloydscope
#endif

HWY_BEFORE_NAMESPACE();
namespace lloydscope::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, stripRows / 2> tag;
constexpr std::int64_t width = hn::MaxLanes(tag);

/// Measures `Count` other rows, from `first` on.
template <int Count>
HWY_INLINE void measureOthers(const double* strip, const Matrix& others, std::int64_t first,
                              double* distances) {
    for (std::int64_t lane = 0; lane < stripRows; lane += 2 * width) {
        decltype(hn::Zero(tag)) sums[Count][2];
        for (auto& pair : sums)
            pair[0] = pair[1] = hn::Zero(tag);
        for (std::int64_t column = 0; column < others.columns; ++column) {
            const auto low = hn::Load(tag, strip + column * stripRows + lane);
            const auto high = hn::Load(tag, strip + column * stripRows + lane + width);
            HWY_UNROLL(4)
            for (int other = 0; other < Count; ++other) {
                const auto value = hn::Set(tag, others.row<double>(first + other)[column]);
                sums[other][0] += (low - value) * (low - value);
                sums[other][1] += (high - value) * (high - value);
            }
        }
        for (int other = 0; other < Count; ++other) {
            const auto weight = hn::Set(tag, others.weight(first + other));
            double* target = distances + (first + other) * stripRows + lane;
            hn::Store(weight * hn::Sqrt(sums[other][0]), tag, target);
            hn::Store(weight * hn::Sqrt(sums[other][1]), tag, target + width);
        }
    }
}

/// From a strip, which is stored by columns, to each of the float64 `others`, times that one's
/// weight.
void measureStrip(const double* strip, const Matrix& others, double* distances) {
    std::int64_t first = 0;
    for (; first + 4 <= others.rows; first += 4)
        measureOthers<4>(strip, others, first, distances);
    for (; first < others.rows; ++first)
        measureOthers<1>(strip, others, first, distances);
}

void sumByCluster(const double* distances, std::span<const std::int32_t> labels, double* sums) {
    for (const std::int32_t label : labels) {
        double* sum = sums + label * stripRows;
        for (std::int64_t lane = 0; lane < stripRows; lane += width)
            hn::Store(hn::Load(tag, sum + lane) + hn::Load(tag, distances + lane), tag, sum + lane);
        distances += stripRows;
    }
}

} // namespace lloydscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope {
namespace {

HWY_EXPORT(measureStrip);
HWY_EXPORT(sumByCluster);

/// Renumbers the labels without gaps, and returns each cluster's weight.
std::vector<double> compact(std::vector<std::int32_t>& labels, const Matrix& rows) {
    std::map<std::int32_t, std::int32_t> numbers;
    std::vector<double> clusters;
    for (std::int64_t row = 0; row < rows.rows; ++row) {
        std::int32_t& label = labels[row];
        label = numbers.try_emplace(label, int(numbers.size())).first->second;
        clusters.resize(numbers.size());
        clusters[label] += rows.weight(row);
    }
    return clusters;
}

/// Of one row, from its weighted distances to each cluster, which lie `stripRows` apart.
double silhouette(const double* sums, std::span<const double> clusters, int own, double ownWeight) {
    if (clusters[own] <= ownWeight)
        return 0;
    const double within = sums[own * stripRows] / (clusters[own] - ownWeight);
    double nearest = HUGE_VAL;
    for (int cluster = 0; cluster < std::ssize(clusters); ++cluster) {
        if (cluster != own)
            nearest = std::min(nearest, sums[cluster * stripRows] / clusters[cluster]);
    }
    return nearest == within ? 0 : (nearest - within) / std::max(nearest, within);
}

/// The weighted distances from some strips to all rows. The strips share the work of widening
/// those.
class StripDistances {
public:
    static constexpr std::int64_t strips = 8;

    void measure(const Matrix& rows, std::int64_t first, const Worker& worker) {
        m_rows = rows.rows;
        const std::int64_t columns = rows.columns;
        m_strips.resize(strips * stripRows * columns);
        m_distances.resize(strips * stripRows * m_rows);
        RowReader<double> reader(rows);
        for (std::int64_t own = 0; own < strips * stripRows; ++own) {
            const double* values = reader[std::min(first + own, m_rows - 1)];
            double* target = &m_strips[own / stripRows * stripRows * columns + own % stripRows];
            for (std::int64_t column = 0; column < columns; ++column)
                target[column * stripRows] = values[column];
        }
        const std::int64_t piece = 4 * (1 + 4096 / columns);
        m_others.resize(piece * columns);
        for (std::int64_t other = 0; other < m_rows; other += piece) {
            worker.throwIfCancelled();
            const Matrix part = rows.slice(other, std::min(piece, m_rows - other));
            convertValues(part, ElementType::Float64, m_others.data());
            const Matrix wide(m_others.data(), part.rows, part.columns, Location::Host,
                              part.weights);
            for (std::int64_t strip = 0; strip < strips && first + strip * stripRows < m_rows;
                 ++strip) {
                HWY_DYNAMIC_DISPATCH(measureStrip)(
                    &m_strips[strip * stripRows * columns], wide,
                    &m_distances[(strip * m_rows + other) * stripRows]);
            }
        }
    }

    /// For each cluster in turn, the sum of the distances to it from each row of a strip.
    const double* sums(std::int64_t strip, std::span<const std::int32_t> labels, std::size_t k) {
        m_sums.assign(k * stripRows, 0);
        HWY_DYNAMIC_DISPATCH(sumByCluster)(&m_distances[strip * m_rows * stripRows], labels,
                                           m_sums.data());
        return m_sums.data();
    }

private:
    std::int64_t m_rows = 0;
    Buffer<double> m_strips;
    Buffer<double> m_others;
    Buffer<double> m_distances;
    Buffer<double> m_sums;
};

} // namespace

std::vector<double> silhouettes(const Matrix& rows,
                                std::vector<std::vector<std::int32_t>> labellings, Workers& workers,
                                Monitor& monitor) {
    constexpr std::int64_t itemRows = StripDistances::strips * stripRows;
    const std::int64_t count = std::ssize(labellings);
    requireMemory(double(count * rows.rows) * sizeof(double), "The silhouettes");
    std::vector<std::vector<double>> clusters(count);
    for (std::int64_t index = 0; index < count; ++index)
        clusters[index] = compact(labellings[index], rows);

    std::vector<double> each(count * rows.rows);
    std::vector<StripDistances> scratch(workers.count());
    const auto score = [&](std::int64_t item, const Worker& worker) {
        StripDistances& distances = scratch[worker.index()];
        distances.measure(rows, item * itemRows, worker);
        const std::int64_t end = std::min(rows.rows, (item + 1) * itemRows);
        for (std::int64_t first = item * itemRows; first < end; first += stripRows) {
            for (std::int64_t index = 0; index < count; ++index) {
                worker.throwIfCancelled();
                const double* sums = distances.sums(first % itemRows / stripRows, labellings[index],
                                                    clusters[index].size());
                for (std::int64_t row = first; row < std::min(end, first + stripRows); ++row) {
                    each[index * rows.rows + row] =
                        rows.weight(row) * silhouette(sums++, clusters[index],
                                                      labellings[index][row], rows.weight(row));
                }
            }
        }
    };
    workers.forEach({(rows.rows + itemRows - 1) / itemRows,
                     double(rows.rows) * double(rows.rows) * double(rows.columns + count), &monitor,
                     Phase::Scoring},
                    score);

    std::vector<double> means(count, std::nan(""));
    for (std::int64_t index = 0; index < count; ++index) {
        const double* first = &each[index * rows.rows];
        const double weight = std::accumulate(clusters[index].begin(), clusters[index].end(), 0.0);
        if (clusters[index].size() > 1 && std::ssize(clusters[index]) < rows.rows)
            means[index] = std::accumulate(first, first + rows.rows, 0.0) / weight;
    }
    return means;
}

} // namespace lloydscope
#endif
