#include "core/export/FedDetails.h"

#include "core/analysis/ProjectRows.h"
#include "core/analysis/RowDistances.h"
#include "core/data/Memory.h"
#include "core/data/RowSample.h"
#include "core/prepare/FitProjection.h"

namespace lloydscope {
namespace {

std::span<const std::int64_t> within(std::span<const std::int64_t> ascending, RowRange range) {
    return {std::ranges::lower_bound(ascending, range.first),
            std::ranges::lower_bound(ascending, range.end)};
}

} // namespace

PointCloud projectFeed(RowFeed& feed, const DatasetInfo& info, std::int64_t maxPoints, Team& team,
                       Monitor& monitor) {
    monitor.report(Phase::Projecting, 0);
    const RowRange own = team.ownShare(feed.rows());
    const int columns = feed.columns();
    PointCloud cloud;
    {
        const std::vector<std::int64_t> sample = projectionSample(feed.rows(), columns);
        const HostMatrix values(team.join(feed.copyRows(within(sample, own), monitor)), columns);
        cloud.projection = fitProjection(info, values, monitor);
    }

    requireMemory(20.0 * double(std::min(maxPoints, feed.rows())), "Projecting the rows");
    cloud.rows = sampleRows(feed.rows(), maxPoints);
    const std::span chosen = within(cloud.rows, own);
    for (std::int64_t done = 0; done < std::ssize(chosen); done += feed.blockRows()) {
        monitor.report(Phase::Projecting, double(done) / double(chosen.size()));
        const std::int64_t count = std::min(feed.blockRows(), std::ssize(chosen) - done);
        const std::vector<float> values = feed.copyRows(chosen.subspan(done, count), monitor);
        Monitor quiet(&monitor);
        const PointCloud part =
            projectRows({values.data(), count, columns}, cloud.projection, count, quiet);
        cloud.coordinates.insert(cloud.coordinates.end(), part.coordinates.begin(),
                                 part.coordinates.end());
    }
    cloud.coordinates = team.join(std::move(cloud.coordinates), Team::To::First);
    if (std::ssize(cloud.rows) == feed.rows())
        cloud.rows.clear();
    return cloud;
}

std::vector<double> feedDistances(RowFeed& feed, const Snapshot& shown, Team& team,
                                  Monitor& monitor) {
    const RowRange own = team.ownShare(feed.rows());
    requireMemory(double(own.size()) * sizeof(double), "Measuring the rows' distances");
    std::vector<double> distances;
    distances.reserve(own.size());
    feed.forEachBlock(own, feed.blockRows(), monitor, [&](std::int64_t first, const Matrix& rows) {
        monitor.report(Phase::Preparing, double(first - own.first) / double(own.size()));
        Monitor quiet(&monitor);
        const std::vector<double> part = rowDistances(
            rows, std::span(shown.labels).subspan(first, rows.rows), shown.centroids, quiet);
        distances.insert(distances.end(), part.begin(), part.end());
    });
    return team.join(std::move(distances), Team::To::First);
}

} // namespace lloydscope
