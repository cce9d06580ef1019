#include "core/neighbours/DeviceSearch.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// The rows in an order that their values do not foretell. Of equal rows it lists only the first
/// `copies`.
std::vector<std::int32_t> scrambledPoints(const Matrix& rows, int copies, Workers& workers,
                                          Monitor& monitor) {
    const std::int64_t buckets = 1 + rows.rows / 64;
    std::vector<std::int32_t> labels(rows.rows);
    workers.forEachRange(rows.rows, 1 + (1 << 20) / rows.columns,
                         [&](std::int64_t row, std::int64_t end) {
                             monitor.throwIfCancelled();
                             for (; row < end; ++row)
                                 labels[row] = std::int32_t(hashOfRow(rows, row) % buckets);
                         });
    return withoutSurplus(rows, std::move(labels), buckets, copies, workers, monitor).members;
}

Neighbours listsOf(DeviceSearch& search, std::int64_t queries, int count) {
    Neighbours found(queries, count);
    search.read(found);
    return found;
}

} // namespace

Neighbours searchAllOnGpu(const Accelerator& gpu, const Matrix& rows, const Matrix* queries,
                          int count, Workers& workers, Monitor& monitor) {
    Monitor quiet(&monitor);
    const std::unique_ptr<DeviceSearch> search = gpu.beginSearch(rows, queries, count, quiet);
    search->scanAll(scrambledPoints(rows, count + 1, workers, monitor), monitor);
    return listsOf(*search, queries != nullptr ? queries->rows : rows.rows, count);
}

Neighbours searchNearOnGpu(const Accelerator& gpu, const Matrix& rows, const Matrix* queries,
                           int count, Workers& workers, Monitor& monitor) {
    const Matrix& asked = queries != nullptr ? *queries : rows;
    Monitor quiet(&monitor);
    const std::unique_ptr<DeviceSearch> search = gpu.beginSearch(rows, queries, count, quiet);
    const HostMatrix centroids = cellCentroids(rows, cellCount(rows.rows), workers, monitor, &gpu);
    const int cells = int(centroids.rows());
    Monitor ranking(monitor, 0, 0.3);
    const Neighbours near =
        searchAllOnGpu(gpu, centroids, &asked, std::min(nearCells, cells), workers, ranking);

    std::vector<std::int32_t> labels(rows.rows);
    if (queries != nullptr)
        std::ranges::copy(searchAllOnGpu(gpu, centroids, &rows, 1, workers, quiet).rows,
                          labels.begin());
    for (std::int64_t row = 0; queries == nullptr && row < rows.rows; ++row)
        labels[row] = near.rowsOf(row).front();
    const ByCell points =
        withoutSurplus(rows, std::move(labels), cells, count + 1, workers, monitor);

    // A query whose cells cannot fill its list meets all rows instead.
    std::vector<char> isLacking(asked.rows);
    workers.forEachRange(asked.rows, 1 << 16, [&](std::int64_t query, std::int64_t end) {
        for (; query < end; ++query) {
            std::int64_t others = queries != nullptr ? 0 : -1;
            for (const std::int32_t cell : near.rowsOf(query))
                others += std::ssize(points.of(cell));
            isLacking[query] = char(others < count);
        }
    });
    std::vector<ByCell> byRank(near.count);
    workers.forEachRange(near.count, 1, [&](std::int64_t rank, std::int64_t) {
        monitor.throwIfCancelled();
        byRank[rank] = ByCell(asked.rows, cells, [&](std::int64_t query) {
            return isLacking[query] != 0 ? -1 : near.rowsOf(query)[rank];
        });
    });
    for (int rank = 0; const ByCell& listed : byRank) {
        Monitor part(monitor, 0.3 + 0.7 * rank++ / near.count, 0.7 / near.count);
        search->scanCells(listed, points, part);
    }
    search->scanCells({asked.rows, 1, [&](std::int64_t query) { return isLacking[query] - 1; }},
                      ByCell(points.members), quiet);
    return listsOf(*search, asked.rows, count);
}

} // namespace lloydscope
