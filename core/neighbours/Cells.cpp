#include "core/neighbours/Cells.h"

#include "core/cpu/CpuEngine.h"
#include "core/kmeans/Lloyd.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

std::string_view bytesOfRow(const Matrix& rows, std::int64_t row) {
    return {reinterpret_cast<const char*>(rows.address(row)), std::size_t(rows.rowBytes())};
}

HostMatrix distinctRows(const Matrix& rows, Workers& workers, Monitor& monitor) {
    const ByCell first =
        withoutSurplus(rows, std::vector<std::int32_t>(rows.rows), 1, 1, workers, monitor);
    return rows.copyRows(std::vector<std::int64_t>(first.members.begin(), first.members.end()));
}

} // namespace

int cellCount(std::int64_t rows) {
    return int(std::clamp(double(rows) / 256, 1.0, 2 * std::sqrt(double(rows))));
}

HostMatrix cellCentroids(const Matrix& rows, int cells, Workers& workers, Monitor& monitor,
                         const Accelerator* gpu) {
    HostMatrix sample = rows.copyRows(sampleRows(rows.rows, cells > 1 ? 40LL * cells : 1));
    if (cells == 1)
        return sample;
    // Every row near equal centroids would have to be measured against all of them.
    if (HostMatrix distinct = distinctRows(sample, workers, monitor); distinct.rows() <= cells)
        return distinct;
    Monitor quiet(&monitor);
    const auto engine = gpu != nullptr
                            ? gpu->makeEngine(sample, quiet)
                            : makeCpuEngine(sample, {.threads = workers.count(), .pruning = false});
    const Run run = runLloyd(*engine, {.k = cells, .history = false, .balanced = true}, quiet);
    return distinctRows(run.last.centroids, workers, monitor);
}

std::vector<std::int32_t> nearestCells(const Matrix& rows, const Matrix& centroids,
                                       Workers& workers, Monitor& monitor) {
    Monitor quiet(&monitor);
    return centroids.rows == 1
               ? std::vector<std::int32_t>(rows.rows)
               : makeCpuEngine(rows, {.threads = workers.count()})->findNearest(centroids, quiet);
}

Survey surveyOf(const Matrix& rows, const Matrix* queries, Workers& workers, Monitor& monitor) {
    Survey survey = makeCpuEngine(rows, {.threads = workers.count()})->survey(monitor);
    if (queries != nullptr)
        survey.merge(surveyOf(*queries, nullptr, workers, monitor));
    static_cast<void>(SumLayout(survey));
    return survey;
}

std::size_t hashOfRow(const Matrix& rows, std::int64_t row) {
    return std::hash<std::string_view>()(bytesOfRow(rows, row));
}

ByCell withoutSurplus(const Matrix& rows, std::vector<std::int32_t> labels, std::int64_t cells,
                      int copies, Workers& workers, Monitor& monitor) {
    const auto labelOf = [&](std::int64_t row) { return labels[row]; };
    const auto bytesOf = [&](std::int32_t row) { return bytesOfRow(rows, row); };
    const ByCell all(rows.rows, cells, labelOf);
    workers.forEach({cells, double(rows.size()), &monitor},
                    [&](std::int64_t cell, const Worker& worker) {
                        std::vector<std::pair<std::size_t, std::int32_t>> hashed;
                        for (const std::int32_t row : all.of(int(cell))) {
                            worker.throwIfCancelled();
                            hashed.emplace_back(hashOfRow(rows, row), row);
                        }
                        std::ranges::sort(hashed);
                        for (std::size_t place = 1, first = 0; place < hashed.size(); ++place) {
                            if (hashed[place].first != hashed[first].first ||
                                bytesOf(hashed[place].second) != bytesOf(hashed[first].second))
                                first = place;
                            else if (std::cmp_greater_equal(place - first, copies))
                                labels[hashed[place].second] = -1;
                        }
                    });
    return {rows.rows, cells, labelOf};
}

} // namespace lloydscope
