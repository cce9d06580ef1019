#include "core/neighbours/Duplicates.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/cpu/search/PairScreen.h"
#include "core/neighbours/Cells.h"
#include "core/neighbours/Neighbours.h"

#include <algorithm>
#include <atomic>

namespace lloydscope {
namespace {

/// Disjoint sets that any thread may join. A set's root is its lowest row, whatever the order.
class RowGroups {
public:
    explicit RowGroups(std::int64_t rows) : m_parents(rows) {
        std::iota(m_parents.begin(), m_parents.end(), 0);
    }

    std::int32_t rootOf(std::int32_t row) {
        for (std::int32_t above = 0; (above = parent(row).load()) != row; row = above) {
            if (const std::int32_t further = parent(above).load(); further != above)
                parent(row).store(further);
        }
        return row;
    }

    void join(std::int32_t one, std::int32_t other) {
        while ((one = rootOf(one)) != (other = rootOf(other))) {
            std::int32_t higher = std::max(one, other);
            if (parent(higher).compare_exchange_strong(higher, std::min(one, other)))
                return;
        }
    }

private:
    std::atomic_ref<std::int32_t> parent(std::int32_t row) {
        return std::atomic_ref(m_parents[row]);
    }

    std::vector<std::int32_t> m_parents;
};

class RadiusSearch {
public:
    RadiusSearch(const Matrix& rows, double square, Monitor& monitor)
        : m_rows(rows),
          m_square(square),
          m_monitor(monitor),
          m_survey(surveyOf(rows, nullptr, m_workers, monitor)),
          m_centroids(cellCentroids(rows, cellCount(rows.rows), m_workers, monitor)),
          m_labels(nearestCells(rows, m_centroids, m_workers, monitor)),
          m_points(withoutSurplus(rows, m_labels, m_centroids.rows(), 1, m_workers, monitor)),
          m_screen(rows, rows, m_points.members, m_survey, m_workers, monitor) {}

    std::vector<std::int32_t> run() {
        using cpu::PairScreen;
        const ByCell all(m_rows.rows, m_points.cells(),
                         [&](std::int64_t row) { return m_labels[row]; });
        std::vector<std::pair<int, cpu::RowList>> blocks;
        for (int cell = 0; cell < all.cells(); ++cell) {
            for (cpu::RowList rest = all.of(cell); !rest.empty();
                 rest = rest.subspan(blocks.back().second.size()))
                blocks.emplace_back(
                    cell, rest.first(std::min<std::size_t>(PairScreen::mostQueries, rest.size())));
        }
        std::vector<std::unique_ptr<PairScreen::Pairs>> scratch(m_workers.count());
        m_workers.forEach({std::ssize(blocks), double(m_rows.rows) * double(m_rows.size()),
                           &m_monitor, Phase::Searching},
                          [&](std::int64_t index, const Worker& worker) {
                              auto& pairs = scratch[worker.index()];
                              if (!pairs)
                                  pairs = std::make_unique<PairScreen::Pairs>(m_rows.columns);
                              walk(blocks[index].first, blocks[index].second, *pairs, worker);
                          });
        for (std::int32_t row = 0; row < m_rows.rows; ++row)
            m_labels[row] = m_groups.rootOf(row);
        return std::move(m_labels);
    }

private:
    std::vector<double> squaresTo(int cell, cpu::RowList rows) const {
        std::vector<double> squares(rows.size());
        cpu::bestKernels().exactDistances(m_rows, rows, m_centroids.slice(cell, 1), nullptr,
                                          squares.data());
        return squares;
    }

    /// A pair of two cells is found from the lower one.
    void walk(int home, cpu::RowList block, cpu::PairScreen::Pairs& pairs, const Worker& worker) {
        scan(block, home, pairs, worker);
        // A copy has met its equal, which stands for it from here on.
        std::vector<std::int32_t> queries;
        std::ranges::set_intersection(block, m_points.of(home), std::back_inserter(queries));
        if (queries.empty())
            return;
        const std::vector<double> toHome = squaresTo(home, queries);
        const double reach =
            2 * (1 + cellSlack) * (std::sqrt(std::ranges::max(toHome)) + std::sqrt(m_square));
        std::vector<std::int32_t> near;
        for (int cell = home + 1; cell < m_points.cells(); ++cell) {
            worker.throwIfCancelled();
            const double gap = std::sqrt(exactDistance(m_centroids, home, m_centroids, cell));
            if (gap > reach)
                continue;
            const std::vector<double> toCell = squaresTo(cell, queries);
            near.clear();
            for (std::size_t place = 0; place < queries.size(); ++place) {
                if (mayHoldNeighbour(toCell[place], toHome[place], m_square, gap, INFINITY))
                    near.push_back(queries[place]);
            }
            if (!near.empty())
                scan(near, cell, pairs, worker);
        }
    }

    void scan(cpu::RowList queries, int cell, cpu::PairScreen::Pairs& pairs, const Worker& worker) {
        const int most = std::clamp(100'000 / m_rows.columns, 4, cpu::PairScreen::mostPoints);
        for (int begin = m_points.starts[cell]; begin < m_points.starts[cell + 1]; begin += most) {
            worker.throwIfCancelled();
            const int count = std::min(most, m_points.starts[cell + 1] - begin);
            const int size = m_screen.list(queries, m_squares.data(), begin,
                                           std::span(m_squares).first(count), pairs);
            for (int pair = 0; pair < size; ++pair) {
                const std::int32_t query = pairs.queries[pair];
                const std::int32_t row = m_points.members[pairs.points[pair]];
                if (m_groups.rootOf(query) != m_groups.rootOf(row) &&
                    exactDistance(m_rows, query, m_rows, row) <= m_square)
                    m_groups.join(query, row);
            }
        }
    }

    Matrix m_rows;
    double m_square;
    /// The same for each query and point of one call to the screen.
    std::vector<double> m_squares =
        std::vector(std::max(cpu::PairScreen::mostQueries, cpu::PairScreen::mostPoints), m_square);
    Monitor& m_monitor;
    Workers m_workers{0};
    Survey m_survey;
    HostMatrix m_centroids;
    std::vector<std::int32_t> m_labels;
    /// One of each set of equal rows.
    ByCell m_points;
    cpu::PairScreen m_screen;
    RowGroups m_groups{m_rows.rows};
};

} // namespace

std::vector<std::int32_t> groupNearRows(const Matrix& rows, double square, Monitor& monitor) {
    if (rows.rows > Neighbours::mostRows) {
        throw Error(formatText("Duplicates are found among at most {}. Keep fewer first.",
                               formatCount(Neighbours::mostRows, "row")));
    }
    monitor.report(Phase::Searching, 0);
    return rows.rows == 0 ? std::vector<std::int32_t>() : RadiusSearch(rows, square, monitor).run();
}

} // namespace lloydscope
