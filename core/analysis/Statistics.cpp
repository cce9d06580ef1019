#include "core/analysis/Statistics.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lloydscope {
namespace {

/// Calls `visit` with pieces of the rows and the calling thread's copy of `start`.
template <typename Part, typename Visit>
tbb::enumerable_thread_specific<Part> inPieces(const Matrix& matrix, const Part& start,
                                               const Monitor& monitor, const Visit& visit) {
    tbb::enumerable_thread_specific<Part> parts(start);
    const std::int64_t piece = 1 + (1 << 20) / (matrix.columns + 4);
    tbb::parallel_for(std::int64_t(0), matrix.rows, piece, [&](std::int64_t first) {
        monitor.throwIfCancelled();
        visit(first, std::min(matrix.rows, first + piece), parts.local());
    });
    return parts;
}

/// Calls `use(row, square)` with the squared distance from each row of a range to the point that
/// `pointOf` names for it. A row for which that is -1 is passed over.
template <typename PointOf, typename Use>
void measureRows(const Matrix& matrix, std::int64_t first, std::int64_t end, const Matrix& points,
                 const PointOf& pointOf, const Use& use) {
    withPointType(matrix.type, [&]<typename T>(T) {
        RowReader<T> rows(matrix);
        for (std::int64_t row = first; row < end; ++row) {
            if (const int point = pointOf(row); point >= 0)
                use(row, squaredDistance(rows[row], points.row<T>(point), matrix.columns));
        }
    });
}

/// The `count` rows that `takes` and that are nearest to `point`; farthest, if `sign` is -1.
template <typename Takes>
std::vector<Neighbour> rankRows(const Matrix& matrix, const Matrix& point, double sign, int count,
                                const Monitor& monitor, const Takes& takes) {
    using Best = std::vector<std::pair<double, std::int64_t>>;
    const auto offer = [count](Best& best, const Best::value_type& entry) {
        if (std::ssize(best) == count && entry > best.back())
            return;
        best.insert(std::ranges::lower_bound(best, entry), entry);
        best.resize(std::min<std::size_t>(best.size(), count));
    };
    const auto visit = [&](std::int64_t first, std::int64_t end, Best& best) {
        measureRows(
            matrix, first, end, point, [&](std::int64_t row) { return takes(row) ? 0 : -1; },
            [&](std::int64_t row, double square) { offer(best, {sign * square, row}); });
    };
    Best all;
    for (const Best& part : inPieces(matrix, Best(), monitor, visit)) {
        for (const auto& entry : part)
            offer(all, entry);
    }
    std::vector<Neighbour> rows;
    for (const auto& [score, row] : all)
        rows.push_back({row, std::sqrt(std::abs(score))});
    return rows;
}

std::vector<Neighbour> rankMembers(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                   double sign, int count, const Monitor& monitor) {
    return rankRows(matrix, snapshot.centroids.slice(cluster, 1), sign, count, monitor,
                    [&](std::int64_t row) { return snapshot.labels[row] == cluster; });
}

} // namespace

ClusterSpreads clusterSpreads(const Matrix& matrix, const Snapshot& snapshot,
                              const Monitor& monitor) {
    ClusterSpreads all{std::vector<double>(snapshot.k()), std::vector<double>(snapshot.k())};
    const auto labelOf = [&](std::int64_t row) { return snapshot.labels[row]; };
    const auto visit = [&](std::int64_t first, std::int64_t end, ClusterSpreads& part) {
        measureRows(matrix, first, end, snapshot.centroids, labelOf,
                    [&](std::int64_t row, double square) {
                        part.inertia[labelOf(row)] += matrix.weight(row) * square;
                        part.radius[labelOf(row)] = std::max(part.radius[labelOf(row)], square);
                    });
    };
    for (const ClusterSpreads& part : inPieces(matrix, all, monitor, visit)) {
        for (int cluster = 0; cluster < snapshot.k(); ++cluster) {
            all.inertia[cluster] += part.inertia[cluster];
            all.radius[cluster] = std::max(all.radius[cluster], std::sqrt(part.radius[cluster]));
        }
    }
    return all;
}

std::vector<Neighbour> nearestClusters(const Matrix& centroids, std::span<const int> clusters,
                                       const Monitor& monitor) {
    std::vector<Neighbour> nearest(clusters.size());
    parallelFor(std::ssize(clusters), [&](std::int64_t index) {
        monitor.throwIfCancelled();
        Neighbour best;
        for (std::int64_t other = 0; other < centroids.rows; ++other) {
            const double square = squaredDistance(centroids, clusters[index], centroids, other);
            if (other != clusters[index] && (best.index < 0 || square < best.distance))
                best = {other, square};
        }
        nearest[index] = {best.index, std::sqrt(best.distance)};
    });
    return nearest;
}

std::vector<Neighbour> typicalRows(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                   int count, const Monitor& monitor) {
    return rankMembers(matrix, snapshot, cluster, 1, count, monitor);
}

std::vector<Neighbour> outlyingRows(const Matrix& matrix, const Snapshot& snapshot, int cluster,
                                    int count, const Monitor& monitor) {
    return rankMembers(matrix, snapshot, cluster, -1, count, monitor);
}

std::vector<Neighbour> nearestRows(const Matrix& matrix, std::int64_t row, int count,
                                   const Monitor& monitor) {
    return rankRows(matrix, matrix.copyRows({&row, 1}), 1, count, monitor,
                    [row](std::int64_t other) { return other != row; });
}

std::vector<std::int64_t> countByCluster(const RowMask& rows, const Snapshot& snapshot) {
    std::vector<std::int64_t> counts(snapshot.k());
    if (!snapshot.labels.empty())
        rows.forEach([&](std::int64_t row) { ++counts[snapshot.labels[row]]; });
    return counts;
}

std::vector<double> rowDistances(const Matrix& matrix, std::span<const std::int32_t> labels,
                                 const Matrix& centroids, Monitor& monitor) {
    requireMemory(double(matrix.rows) * sizeof(double),
                  "Measuring the distances of " + formatCount(matrix.rows, "row"));
    std::vector<double> distances;
    distances.reserve(matrix.rows);
    preferHugePages(distances.data(), matrix.rows * sizeof(double));
    const std::int64_t columns = matrix.columns;
    Workers workers(0);
    const std::int64_t batch = 1 + (std::int64_t(threadCount()) << 22) / (columns + 8);
    for (std::int64_t first = 0; first < matrix.rows; first += batch) {
        monitor.report(Phase::Preparing, double(first) / double(matrix.rows));
        const std::int64_t end = std::min(matrix.rows, first + batch);
        workers.populate(
            {{std::as_writable_bytes(std::span(distances.data() + first, end - first))}});
        distances.resize(end);
        const std::int64_t piece = batch / 64 + 1;
        tbb::parallel_for(first, end, piece, [&](std::int64_t start) {
            measureRows(
                matrix, start, std::min(end, start + piece), centroids,
                [&](std::int64_t row) { return labels[row]; },
                [&](std::int64_t row, double square) { distances[row] = std::sqrt(square); });
        });
    }
    return distances;
}

std::vector<Flow> flowsOf(const Moment& moment, const Monitor& monitor) {
    const std::span<const Move> moves = moment.moves();
    const std::int64_t k = moment.k();
    std::vector<Flow> flows;
    const auto add = [&](std::int64_t pair, std::int64_t rows) {
        flows.push_back({std::int32_t(pair / k), std::int32_t(pair % k), rows});
    };
    if (k * k <= std::ssize(moves)) {
        std::vector<std::int64_t> counts(k * k);
        for (const Move& move : moves)
            ++counts[move.from * k + move.to];
        for (std::int64_t pair = 0; pair < k * k; ++pair) {
            if (counts[pair] > 0)
                add(pair, counts[pair]);
        }
    } else {
        std::vector<std::int64_t> pairs(moves.size());
        std::ranges::transform(moves, pairs.begin(),
                               [k](const Move& move) { return move.from * k + move.to; });
        std::ranges::sort(pairs);
        for (std::size_t index = 0; index < pairs.size(); ++index) {
            if (index == 0 || pairs[index] != pairs[index - 1])
                add(pairs[index], 0);
            ++flows.back().rows;
        }
    }
    if (!moves.empty())
        moment.history().release(moment.iteration());
    monitor.throwIfCancelled();
    std::ranges::stable_sort(flows, std::greater(), &Flow::rows);
    return flows;
}

Annotation countMoves(const Moment& moment, std::int64_t rows, const Monitor& monitor) {
    requireMemory(double(rows) * sizeof(std::int64_t), "Counting the moves");
    Annotation counts;
    counts.type = Annotation::Type::Integer;
    counts.codes.assign(rows, moment.history().canStep() ? 0 : Annotation::missing);
    for (int iteration = 2; iteration <= moment.iteration(); ++iteration) {
        monitor.throwIfCancelled();
        for (const Move& move : moment.history().step(iteration).moves)
            ++counts.codes[move.row];
        moment.history().release(iteration);
    }
    return counts;
}

std::vector<Stay> staysOf(const History& history, std::int64_t row, const Monitor& monitor) {
    if (!history.canStep())
        return {};
    std::vector<Stay> stays{{1, history.step(1).labels[row]}};
    for (int iteration = 2; iteration <= history.iterations(); ++iteration) {
        monitor.throwIfCancelled();
        const std::span<const Move> moves = history.step(iteration).moves;
        if (const auto move = std::ranges::find(moves, row, &Move::row); move != moves.end())
            stays.push_back({iteration, move->to});
        history.release(iteration);
    }
    return stays;
}

std::vector<int> ranking(std::span<const double> values, bool isFalling) {
    constexpr std::uint64_t sign = 1ULL << 63;
    // The first of a pair rises with the value, and the place breaks ties.
    std::vector<std::pair<std::uint64_t, int>> keys(values.size());
    for (std::size_t place = 0; place < values.size(); ++place) {
        const double value = (isFalling ? -values[place] : values[place]) + 0.0;
        const auto bits = std::bit_cast<std::uint64_t>(value);
        keys[place] = {std::isnan(value) ? ~0ULL : value < 0 ? ~bits : bits | sign, int(place)};
    }
    tbb::parallel_sort(keys.begin(), keys.end());
    std::vector<int> order(values.size());
    for (std::size_t rank = 0; rank < order.size(); ++rank)
        order[rank] = keys[rank].second;
    return order;
}

} // namespace lloydscope
