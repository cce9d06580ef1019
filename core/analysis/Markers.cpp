#include "core/analysis/Markers.h"

#include "core/base/Parallel.h"

#include <unsupported/Eigen/SpecialFunctions>

#include <cmath>
#include <numbers>
#include <numeric>

namespace lloydscope {
namespace {

class MarkerTests {
public:
    MarkerTests(std::span<const ColumnMoments> groups, std::span<const RankSums> ranks,
                bool areLogarithms, const MarkerOptions& options)
        : m_groups(groups),
          m_ranks(ranks),
          m_count(int(groups.size())),
          m_areLogarithms(areLogarithms) {
        m_table.options = options;
        m_table.groups.assign(m_count, {std::vector<Marker>(groups[0].columns()), {}});
        for (const ColumnMoments& group : groups)
            m_rows += group.rows();
    }

    MarkerTable run(const Monitor& monitor) {
        parallelFor(m_groups[0].columns(), [&](std::int64_t column) {
            monitor.throwIfCancelled();
            test(int(column), m_ranks.empty() ? std::vector<double>() : winsOf(int(column)));
        });
        parallelFor(m_count, [&](std::int64_t group) {
            monitor.throwIfCancelled();
            finish(int(group));
        });
        return std::move(m_table);
    }

private:
    Spread spreadOf(int group, int column) const { return m_groups[group].spread(column); }

    /// For each group, how often one of its rows lies above one of the reference, where a tie is
    /// half. This adds the pairs with a zero, which the ranks lack.
    std::vector<double> winsOf(int column) const {
        const std::span ranks = m_ranks.subspan(std::size_t(column) * m_count, m_count);
        double theirZeros = 0;
        double theirNegatives = 0;
        for (int group = 0; group < m_count; ++group) {
            if (m_table.options.against.value_or(group) == group) {
                const Spread theirs = spreadOf(group, column);
                theirZeros += theirs.count - theirs.foreground;
                theirNegatives += double(ranks[group].negatives);
            }
        }
        std::vector<double> wins(m_count);
        for (int group = 0; group < m_count; ++group) {
            const Spread own = spreadOf(group, column);
            wins[group] = double(ranks[group].twiceWins) / 2 +
                          (own.foreground - double(ranks[group].negatives)) * theirZeros +
                          (own.count - own.foreground) * (theirNegatives + theirZeros / 2);
        }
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
            marker.share = float(own.foreground / std::max(1.0, own.count));
            marker.shareOfOthers = float(others.foreground / std::max(1.0, others.count));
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
        if (m_groups[group].rows() == 0 || m_groups[group].rows() == m_rows ||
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

    std::span<const ColumnMoments> m_groups;
    std::span<const RankSums> m_ranks;
    int m_count;
    bool m_areLogarithms;
    std::int64_t m_rows = 0;
    MarkerTable m_table;
};

} // namespace

MarkerTable testMarkers(std::span<const ColumnMoments> groups, std::span<const RankSums> ranks,
                        bool areLogarithms, const MarkerOptions& options, const Monitor& monitor) {
    return MarkerTests(groups, ranks, areLogarithms, options).run(monitor);
}

} // namespace lloydscope
