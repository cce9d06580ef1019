#include "core/analysis/Markers.h"

#include "core/analysis/PivotedSums.h"
#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/matrix/Quality.h"

#include <hwy/contrib/sort/vqsort.h>
#include <unsupported/Eigen/SpecialFunctions>

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace lloydscope {
namespace {

/// A column's values in some rows.
struct Spread {
    double count = 0;
    double nonZero = 0;
    double mean = 0;
    double squares = 0; ///< Of the differences from the mean.

    Spread with(const Spread& other) const {
        const double all = count + other.count;
        const double step = other.mean - mean;
        return all == 0 ? *this
                        : Spread{all, nonZero + other.nonZero, mean + step * (other.count / all),
                                 squares + other.squares + step * step * count * other.count / all};
    }
};

/// Of so many rows, whose zeros the sums have not been given.
Spread withZeros(const PivotedSums& sums, std::int64_t rows) {
    const auto own = double(sums.values);
    const double mean = sums.values > 0 ? sums.sum / own : 0;
    return Spread{own, own, sums.first + mean, std::max(0.0, sums.squares - sums.sum * mean)}.with(
        {double(rows - sums.values - sums.gaps)});
}

class MarkerFinder {
public:
    MarkerFinder(const MarkerValues& values, std::span<const std::int32_t> groups, int count,
                 const MarkerOptions& options)
        : m_values(values), m_groups(groups), m_count(count), m_rows(count) {
        m_table.options = options;
        m_table.groups.assign(count, {std::vector<Marker>(values.columns), {}});
        for (const std::int32_t group : groups)
            ++m_rows[group];
    }

    MarkerTable find(Monitor& monitor) {
        const bool ranks = m_table.options.test == MarkerOptions::Test::Wilcoxon;
        Monitor adding(monitor, 0, ranks ? 0.4 : 1);
        Monitor ranking(monitor, 0.4, 0.6);
        while (!addUp(adding)) {
        }
        if (ranks) {
            rankInBands(ranking);
        } else {
            parallelFor(m_values.columns, [&](std::int64_t column) {
                monitor.throwIfCancelled();
                test(int(column), {});
            });
        }
        parallelFor(m_count, [&](std::int64_t group) {
            monitor.throwIfCancelled();
            finish(int(group));
        });
        return std::move(m_table);
    }

private:
    const PivotedSums& sumsOf(int group, int column) const {
        return m_sums[std::size_t(group) * m_values.columns + column];
    }
    Spread spreadOf(int group, int column) const {
        return withZeros(sumsOf(group, column), m_rows[group]);
    }

    bool addUp(Monitor& monitor) {
        m_sums.assign(std::size_t(m_count) * m_values.columns, {});
        bool areWhole = true;
        double largest = 0;
        const auto add = [&](RowBatch& batch) {
            for (std::int64_t row = 0; row < batch.rows(); ++row) {
                PivotedSums* own =
                    &m_sums[std::size_t(m_groups[batch.first + row]) * m_values.columns];
                batch.forEach(row, [&](int column, double value) {
                    if (value != 0)
                        own[column].add(value);
                    if (std::isfinite(value)) {
                        areWhole = areWhole && value == std::floor(value);
                        largest = std::max(largest, value);
                    }
                });
            }
        };
        const bool isDone = m_values.read(add, monitor);
        using enum MarkerValues::Scale;
        m_areLogarithms = m_values.scale == Log1p || (m_values.scale == Log1pUnlessWhole &&
                                                      !areWhole && largest <= largestLogarithm);
        return isDone;
    }

    /// Sorts as the value does, with the group in its low half.
    static std::uint64_t keyOf(float value, std::int32_t group) {
        const auto bits = std::bit_cast<std::uint32_t>(value + 0.0F);
        return std::uint64_t(bits >> 31 != 0 ? ~bits : bits | 1U << 31) << 32 |
               std::uint32_t(group);
    }

    void rankInBands(Monitor& monitor) {
        const int columns = m_values.columns;
        std::vector<std::int64_t> starts(columns + 1);
        // Without zeros, a column may lie far from 0, where float32 would tie its values.
        std::vector<double> origins(columns);
        for (int column = 0; column < columns; ++column) {
            Spread all;
            for (int group = 0; group < m_count; ++group)
                all = all.with(spreadOf(group, column));
            starts[column + 1] = starts[column] + std::int64_t(all.nonZero);
            origins[column] = all.nonZero == all.count ? all.mean : 0;
        }
        const auto room = std::int64_t(availableMemory() / 3 / sizeof(std::uint64_t));
        for (int first = 0, end = 0; first < columns; first = end) {
            end = std::max(first + 1, int(std::ranges::upper_bound(starts, starts[first] + room) -
                                          starts.begin() - 1));
            const std::int64_t size = starts[end] - starts[first];
            requireMemory(double(size) * sizeof(std::uint64_t), "Ranking the values");
            Buffer<std::uint64_t> keys(size);
            std::vector<std::int64_t> next = starts;
            const auto add = [&](RowBatch& batch) {
                for (std::int64_t row = 0; row < batch.rows(); ++row) {
                    batch.forEach(row, [&](int column, double value) {
                        if (column >= first && column < end && value != 0 && std::isfinite(value) &&
                            next[column] < starts[column + 1])
                            keys[next[column]++ - starts[first]] =
                                keyOf(float(value - origins[column]), m_groups[batch.first + row]);
                    });
                }
            };
            Monitor part(monitor, double(first) / columns, double(end - first) / columns);
            m_values.read(add, part);
            parallelFor(end - first, [&](std::int64_t place) {
                monitor.throwIfCancelled();
                const int column = first + int(place);
                const std::span own(keys.data() + starts[column] - starts[first],
                                    std::size_t(next[column] - starts[column]));
                hwy::VQSort(own.data(), own.size(), hwy::SortAscending());
                test(column, winsOf(column, own));
            });
        }
    }

    /// For each group, how often one of its rows lies above one of the reference, where a tie is
    /// half. Without a group to stand against, all rows are the reference.
    std::vector<double> winsOf(int column, std::span<const std::uint64_t> keys) const {
        const std::optional<int> against = m_table.options.against;
        std::vector<double> wins(m_count);
        double below = 0;
        const auto pass = [&](std::span<const std::uint64_t> some) {
            for (std::size_t begin = 0, end = 0; begin < some.size(); begin = end) {
                double tied = 0;
                for (; end < some.size() && some[end] >> 32 == some[begin] >> 32; ++end)
                    tied += int(!against || std::int32_t(some[end]) == *against);
                for (const std::uint64_t key : some.subspan(begin, end - begin))
                    wins[std::uint32_t(key)] += below + tied / 2;
                below += tied;
            }
        };
        const auto zerosOf = [&](int group) {
            const PivotedSums& sums = sumsOf(group, column);
            return double(m_rows[group] - sums.values - sums.gaps);
        };
        const std::size_t negatives = std::ranges::lower_bound(keys, keyOf(0, 0)) - keys.begin();
        pass(keys.first(negatives));
        double zeros = 0;
        for (int group = 0; group < m_count; ++group)
            zeros += against.value_or(group) == group ? zerosOf(group) : 0;
        for (int group = 0; group < m_count; ++group)
            wins[group] += zerosOf(group) * (below + zeros / 2);
        below += zeros;
        pass(keys.subspan(negatives));
        return wins;
    }

    /// Without `wins`, it is Welch's.
    void test(int column, const std::vector<double>& wins) {
        const std::optional<int> against = m_table.options.against;
        std::vector<Spread> after(m_count + 1);
        for (int group = m_count - 1; group >= 0; --group)
            after[group] = after[group + 1].with(spreadOf(group, column));
        Spread before;
        for (int group = 0; group < m_count; ++group) {
            const Spread own = spreadOf(group, column);
            const Spread others =
                against ? spreadOf(*against, column) : before.with(after[group + 1]);
            before = before.with(own);
            Marker& marker = m_table.groups[group].byColumn[column];
            const auto amount = [&](double mean) {
                return (m_areLogarithms ? std::expm1(mean) : mean) + 1e-9;
            };
            marker.mean = float(own.mean);
            marker.log2FoldChange = std::min(own.mean, others.mean) < 0
                                        ? NAN
                                        : float(std::log2(amount(own.mean) / amount(others.mean)));
            marker.share = float(own.nonZero / std::max(1.0, own.count));
            marker.shareOfOthers = float(others.nonZero / std::max(1.0, others.count));
            const double pairs = own.count * others.count;
            if (wins.empty()) {
                testMeans(marker, own, others);
            } else if (pairs > 0) {
                const double excess = wins[group] - (against ? 0 : own.count * own.count / 2);
                const double z =
                    (excess - pairs / 2) / std::sqrt(pairs * (own.count + others.count + 1) / 12);
                marker.score = float(z);
                marker.p = std::erfc(std::abs(z) / std::numbers::sqrt2);
            }
        }
    }

    static void testMeans(Marker& marker, const Spread& own, const Spread& others) {
        if (own.count < 2 || others.count < 2 || (own.mean == others.mean))
            return;
        const double mine = own.squares / (own.count - 1) / own.count;
        const double theirs = others.squares / (others.count - 1) / others.count;
        const double t = (own.mean - others.mean) / std::sqrt(mine + theirs);
        const double freedom =
            (mine + theirs) * (mine + theirs) /
            (mine * mine / (own.count - 1) + theirs * theirs / (others.count - 1));
        marker.score = std::isnan(t) ? 0 : float(t);
        marker.p = std::isfinite(t * freedom)
                       ? Eigen::numext::betainc(freedom / 2, 0.5, freedom / (freedom + t * t))
                   : std::isinf(t) ? 0
                                   : 1;
    }

    void finish(int group) {
        if (m_rows[group] == 0 || m_rows[group] == std::ssize(m_groups) ||
            group == m_table.options.against)
            return;
        auto& [markers, ranking] = m_table.groups[group];
        ranking.resize(markers.size());
        std::iota(ranking.begin(), ranking.end(), 0);
        std::vector<std::int32_t> byP = ranking;
        std::ranges::stable_sort(ranking, std::greater(),
                                 [&](int column) { return markers[column].score; });
        std::ranges::sort(byP, {}, [&](int column) { return markers[column].p; });
        double least = 1;
        for (std::size_t rank = byP.size(); rank > 0; --rank) {
            Marker& marker = markers[byP[rank - 1]];
            least = std::min(least, marker.p * double(byP.size()) / double(rank));
            marker.adjustedP = least;
        }
    }

    const MarkerValues& m_values;
    std::span<const std::int32_t> m_groups;
    int m_count;
    std::vector<std::int64_t> m_rows;
    std::vector<PivotedSums> m_sums; ///< By group, then column, and without zeros.
    bool m_areLogarithms = false;
    MarkerTable m_table;
};

} // namespace

MarkerTable findMarkers(const MarkerValues& values, std::span<const std::int32_t> groups, int count,
                        const MarkerOptions& options, Monitor& monitor) {
    if (options.against && std::ranges::count(groups, *options.against) == 0) {
        throw Error(formatText("No row is in a cluster {}. Name another ⟦option against⟧.",
                               *options.against));
    }
    requireMemory(double(count) * values.columns * (sizeof(PivotedSums) + sizeof(Marker) + 4),
                  "Finding the markers");
    return MarkerFinder(values, groups, count, options).find(monitor);
}

} // namespace lloydscope
