#include "core/neighbours/CellSearch.h"

#include "core/cpu/search/PairScreen.h"
#include "core/neighbours/Cells.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

namespace lloydscope {
namespace {

using cpu::PairScreen;
using cpu::RowList;

class CellSearch {
public:
    /// `labels` has each row's nearest centroid. All but that must outlive it. Ties go to the
    /// lowest row, so only a few of many equal rows can be anyone's neighbour.
    CellSearch(const Matrix& rows, const Matrix* queries, int count, const Matrix& centroids,
               std::vector<std::int32_t> labels, const Survey& survey, Workers& workers,
               Monitor& monitor)
        : m_rows(rows),
          m_queries(queries != nullptr ? *queries : rows),
          m_skipsOwnRow(queries == nullptr),
          m_centroids(centroids),
          m_workers(workers),
          m_points(
              withoutSurplus(rows, std::move(labels), centroids.rows, count + 1, workers, monitor)),
          m_screen(m_queries, rows, m_points.members, survey, workers, monitor),
          m_found(m_queries.rows, count),
          m_worst(m_queries.rows, std::numeric_limits<double>::infinity()),
          m_locks(centroids.rows),
          m_scratch(workers.count()) {}

    /// Each query meets the rows of the cell that it is listed under.
    void scanListedCells(const ByCell& queries, Monitor& monitor) {
        forEachBlock(queries, monitor, [&](int cell, RowList block, const Worker& worker) {
            scan(block, cell, cell, false, worker);
        });
    }

    /// After that, each meets the rows of all other cells that may hold a neighbour.
    void scanOtherCells(const ByCell& queries, Monitor& monitor) {
        if (queries.members.empty())
            return;
        measureRadii(monitor);
        forEachBlock(queries, monitor, [&](int home, RowList block, const Worker& worker) {
            walk(home, block, worker);
        });
    }

    /// The same where the rows are the queries, and one scan can serve both of its cells. A row
    /// that is no point has found all its neighbours among its equals.
    void scanPairsOfCells(Monitor& monitor) {
        // With fewer, whole cells would leave threads idle. With more, their pairs would not fit.
        const std::size_t cells = m_points.cells();
        if (cells >= std::size_t(4) * m_workers.count() && cells <= 8192)
            m_claims.resize(cells * (cells - 1) / 2);
        scanOtherCells(m_points, monitor);
    }

    /// Empties the list of a query.
    void forget(std::int64_t query) {
        m_worst[query] = std::numeric_limits<double>::infinity();
        std::fill_n(&m_found.rows[query * m_found.count], m_found.count, Neighbours::none);
        std::fill_n(&m_found.squares[query * m_found.count], m_found.count, m_worst[query]);
    }

    Neighbours& found() { return m_found; }

private:
    struct Scratch {
        explicit Scratch(int columns) : pairs(columns), squares(pairs.queries.size()) {}

        PairScreen::Pairs pairs;
        Buffer<double> squares;
    };

    double worstSquare(std::int64_t query) {
        return std::atomic_ref(m_worst[query]).load(std::memory_order_relaxed);
    }

    /// Such a cell is one block, and other cells' scans may serve it.
    bool sharesScans(int cell) const {
        return !m_claims.empty() && m_points.of(cell).size() <= 4096;
    }

    void forEachBlock(const ByCell& queries, Monitor& monitor,
                      const std::function<void(int cell, RowList block, const Worker&)>& work) {
        // Few queries are still shared among all threads.
        const std::size_t most = std::clamp<std::size_t>(queries.members.size() / m_workers.count(),
                                                         32, PairScreen::mostQueries);
        std::vector<std::pair<int, RowList>> blocks;
        for (int cell = 0; cell < queries.cells(); ++cell) {
            for (RowList rest = queries.of(cell); !rest.empty();
                 rest = rest.subspan(blocks.back().second.size()))
                blocks.emplace_back(
                    cell, sharesScans(cell) ? rest : rest.first(std::min(most, rest.size())));
        }
        m_workers.forEach({std::ssize(blocks), double(m_queries.rows) * double(m_rows.size()),
                           &monitor, Phase::Searching},
                          [&](std::int64_t index, const Worker& worker) {
                              work(blocks[index].first, blocks[index].second, worker);
                          });
    }

    std::vector<double> squaresTo(int cell, const Matrix& matrix, RowList list) const {
        std::vector<double> squares(list.size());
        cpu::bestKernels().exactDistances(matrix, list, m_centroids.slice(cell, 1), nullptr,
                                          squares.data());
        return squares;
    }

    void measureRadii(Monitor& monitor) {
        m_radii.assign(m_points.cells(), 0);
        m_workers.forEach({m_points.cells(), double(m_rows.size()), &monitor},
                          [&](std::int64_t index, const Worker&) {
                              const int cell = int(index);
                              for (const double square : squaresTo(cell, m_rows, m_points.of(cell)))
                                  m_radii[cell] = std::max(m_radii[cell], std::sqrt(square));
                          });
    }

    /// `cell` is the one whose lock guards the lists of these queries.
    void offerAll(int cell, RowList queries, const std::int32_t* rows, const double* squares) {
        const std::scoped_lock lock(m_locks[cell]);
        for (std::size_t pair = 0; pair < queries.size(); ++pair) {
            const std::int32_t query = queries[pair];
            if (squares[pair] > worstSquare(query) || (m_skipsOwnRow && query == rows[pair]))
                continue;
            m_found.offer(query, rows[pair], squares[pair]);
            std::atomic_ref(m_worst[query])
                .store(m_found.squaresOf(query).back(), std::memory_order_relaxed);
        }
    }

    /// Offers the rows of `cell` to queries of `home` and, if `servesBoth`, those queries to them.
    void scan(RowList queries, int home, int cell, bool servesBoth, const Worker& worker) {
        for (; queries.size() > PairScreen::mostQueries;
             queries = queries.subspan(PairScreen::mostQueries))
            scan(queries.first(PairScreen::mostQueries), home, cell, servesBoth, worker);
        std::unique_ptr<Scratch>& own = m_scratch[worker.index()];
        if (!own)
            own = std::make_unique<Scratch>(m_rows.columns);
        auto& [pairs, squares] = *own;
        // The points of one call stay in the second-level cache.
        const int most = std::clamp(100'000 / m_rows.columns, 4, PairScreen::mostPoints);
        const int first = m_points.starts[cell];
        const int last = m_points.starts[cell + 1];
        const auto worstOf = [&](std::int32_t query) { return worstSquare(query); };
        const bool hasOpenLists = std::ranges::any_of(
            queries, [&](std::int32_t query) { return std::isinf(worstSquare(query)); });
        std::array<double, PairScreen::mostQueries> ofQueries{};
        std::array<double, PairScreen::mostPoints> ofPoints{};
        for (int begin = first, count = 0; begin < last; begin += count) {
            worker.throwIfCancelled();
            // Lists that are not full take in everything, so they begin with few points.
            const int wanted = hasOpenLists ? std::max(m_found.count + 1, begin - first) : most;
            count = std::min({wanted, most, last - begin});
            std::ranges::transform(queries, ofQueries.begin(), worstOf);
            if (servesBoth)
                std::transform(&m_points.members[begin], &m_points.members[begin] + count,
                               ofPoints.begin(), worstOf);
            const int size = m_screen.list(queries, ofQueries.data(), begin,
                                           std::span(ofPoints).first(count), pairs);
            const std::span asked = std::span(pairs.queries).first(size);
            const std::span rows = std::span(pairs.points).first(size);
            for (std::int32_t& point : rows)
                point = m_points.members[point];
            cpu::bestKernels().exactDistances(m_queries, asked, m_rows, rows.data(),
                                              squares.data());
            offerAll(home, asked, rows.data(), squares.data());
            if (servesBoth)
                offerAll(cell, rows, asked.data(), squares.data());
        }
    }

    /// Each pair of cells that share scans has a bit for either, which is set once its rows are
    /// sure to meet the other's. This sets those asked for, and tells which of the two it has set.
    std::pair<bool, bool> claim(int home, int cell, bool wantsOwn, bool wantsOther) {
        if (!sharesScans(home) || !sharesScans(cell))
            return {true, false};
        const auto [low, high] = std::minmax(home, cell);
        const int own = home == low ? 1 : 2;
        const int other = 3 - own;
        const int before = std::atomic_ref(m_claims[std::size_t(high) * (high - 1) / 2 + low])
                               .fetch_or((wantsOwn ? own : 0) | (wantsOther ? other : 0),
                                         std::memory_order_relaxed);
        return {(before & own) == 0, wantsOther && (before & other) == 0};
    }

    void walk(int home, RowList block, const Worker& worker) {
        std::vector<std::int32_t> cells(m_points.cells());
        std::iota(cells.begin(), cells.end(), 0);
        const std::vector<double> apart = squaresTo(home, m_centroids, cells);
        std::ranges::sort(cells, {}, [&](int cell) { return apart[cell]; });
        std::vector<std::int32_t> queries(block.begin(), block.end());
        std::vector<double> toHome = squaresTo(home, m_queries, queries);
        std::vector<std::int32_t> near;
        for (const int cell : cells) {
            worker.throwIfCancelled();
            if (cell == home || !claim(home, cell, false, false).first)
                continue;
            const double gap = std::sqrt(apart[cell]);
            std::size_t kept = 0;
            for (std::size_t place = 0; place < queries.size(); ++place) {
                const double reach = std::sqrt(worstSquare(queries[place]));
                if (gap <= 2 * (1 + cellSlack) * (std::sqrt(toHome[place]) + reach)) {
                    queries[kept] = queries[place];
                    toHome[kept++] = toHome[place];
                }
            }
            queries.resize(kept);
            if (queries.empty())
                return;

            const std::vector<double> toCell = squaresTo(cell, m_queries, queries);
            near.clear();
            for (std::size_t place = 0; place < kept; ++place) {
                if (mayHoldNeighbour(toCell[place], toHome[place], worstSquare(queries[place]), gap,
                                     m_radii[cell]))
                    near.push_back(queries[place]);
            }
            // If most of these rows need the other cell, most of its rows will need this one.
            const auto [servesOwn, servesOther] =
                claim(home, cell, true, 2 * near.size() > block.size());
            if (servesOwn && !near.empty())
                scan(servesOther ? block : near, home, cell, servesOther, worker);
        }
    }

    Matrix m_rows;
    Matrix m_queries;
    bool m_skipsOwnRow;
    Matrix m_centroids;
    Workers& m_workers;
    ByCell m_points;
    /// How far each cell's rows lie from its centroid, at most.
    std::vector<double> m_radii;
    PairScreen m_screen;
    Neighbours m_found;
    /// The last square of each list. Any thread may read it, while a cell's lock guards the lists.
    std::vector<double> m_worst;
    std::vector<std::mutex> m_locks;
    std::vector<std::uint8_t> m_claims;
    std::vector<std::unique_ptr<Scratch>> m_scratch;
};

} // namespace

Neighbours searchAllCells(const Matrix& rows, const Matrix* queries, int count, Workers& workers,
                          Monitor& monitor) {
    const Survey survey = surveyOf(rows, queries, workers, monitor);
    // Sorting the rows into K cells costs as much as K queries do.
    const std::int64_t asked = queries != nullptr ? queries->rows : rows.rows;
    const auto wanted = int(std::min<std::int64_t>(cellCount(rows.rows), 1 + asked / 64));
    const HostMatrix centroids = cellCentroids(rows, wanted, workers, monitor);
    const int cells = int(centroids.rows());
    std::vector<std::int32_t> labels = nearestCells(rows, centroids, workers, monitor);
    const std::vector<std::int32_t> homes =
        queries != nullptr ? nearestCells(*queries, centroids, workers, monitor) : labels;
    CellSearch search(rows, queries, count, centroids, std::move(labels), survey, workers, monitor);
    const ByCell byHome(asked, cells, [&](std::int64_t query) { return homes[query]; });
    Monitor first(monitor, 0, 1.0 / cells);
    search.scanListedCells(byHome, first);
    Monitor rest(monitor, 1.0 / cells, 1 - 1.0 / cells);
    if (queries != nullptr)
        search.scanOtherCells(byHome, rest);
    else
        search.scanPairsOfCells(rest);
    return std::move(search.found());
}

Neighbours searchNearCells(const Matrix& rows, const Matrix* queries, int count, Workers& workers,
                           Monitor& monitor) {
    const Survey survey = surveyOf(rows, queries, workers, monitor);
    const HostMatrix centroids = cellCentroids(rows, cellCount(rows.rows), workers, monitor);
    const int cells = int(centroids.rows());
    const Matrix& asked = queries != nullptr ? *queries : rows;
    Monitor ranking(monitor, 0, 0.3);
    const Neighbours near =
        searchAllCells(centroids, &asked, std::min(nearCells, cells), workers, ranking);
    std::vector<std::int32_t> labels(rows.rows);
    if (queries != nullptr)
        labels = nearestCells(rows, centroids, workers, monitor);
    for (std::int64_t row = 0; queries == nullptr && row < rows.rows; ++row)
        labels[row] = near.rowsOf(row).front();

    CellSearch search(rows, queries, count, centroids, std::move(labels), survey, workers, monitor);
    std::vector<std::int32_t> next(asked.rows);
    for (int rank = 0; rank < near.count; ++rank) {
        Monitor part(monitor, 0.3 + 0.7 * rank / near.count, 0.7 / near.count);
        workers.forEachRange(asked.rows, 4096, [&](std::int64_t query, std::int64_t end) {
            monitor.throwIfCancelled();
            for (; query < end; ++query) {
                const std::span cellsOf = near.rowsOf(query);
                const std::span squares = near.squaresOf(query);
                const double gap =
                    std::sqrt(squaredDistance(centroids, cellsOf[0], centroids, cellsOf[rank]));
                const bool isNeeded =
                    mayHoldNeighbour(squares[rank], squares[0],
                                     search.found().squaresOf(query).back(), gap, INFINITY);
                next[query] = isNeeded ? cellsOf[rank] : -1;
            }
        });
        search.scanListedCells({asked.rows, cells, [&](std::int64_t query) { return next[query]; }},
                               part);
    }
    Neighbours& found = search.found();
    const ByCell lacking(asked.rows, cells, [&](std::int64_t query) {
        return found.rowsOf(query).back() == Neighbours::none ? near.rowsOf(query).front() : -1;
    });
    for (const std::int64_t query : lacking.members)
        search.forget(query);
    Monitor quiet(&monitor);
    search.scanListedCells(lacking, quiet);
    search.scanOtherCells(lacking, quiet);
    return std::move(found);
}

} // namespace lloydscope
