#include "app/jobs/RowJobs.h"

#include "core/analysis/ClusterFacts.h"
#include "core/analysis/RowDistances.h"
#include "core/io/WholeAnnotation.h"

#include <cmath>

namespace lloydscope {
namespace {

constexpr int listedRows = 12;

std::vector<ListedRow> listed(const std::vector<Neighbour>& found, const DatasetOrigin& origin,
                              const Snapshot& shown, const Monitor& monitor) {
    std::vector<std::int64_t> rows(found.size());
    std::ranges::transform(found, rows.begin(), &Neighbour::index);
    const std::ptrdiff_t pixels = origin.imageShape() ? origin.source().columns : 0;
    const std::vector values = pixels > 0 ? origin.readRows(rows, monitor) : std::vector<double>();
    std::vector<ListedRow> list;
    for (auto first = values.begin(); const auto& [row, distance] : found) {
        list.push_back({row,
                        shown.labels.empty() ? -1 : shown.labels[row],
                        distance,
                        {first, first + pixels}});
        first += pixels;
    }
    return list;
}

RowReport reportOn(const DatasetOrigin& origin, const Moment& moment, std::int64_t row,
                   const Monitor& monitor) {
    const Matrix matrix = origin.dataset().matrix.view();
    const auto shown = moment.snapshot(monitor);
    RowReport report;
    report.own = {.row = row, .values = origin.readRows({&row, 1}, monitor)};
    if (!shown->labels.empty()) {
        report.own.cluster = shown->labels[row];
        const float* centroid = &shown->centroids[std::size_t(report.own.cluster) * matrix.columns];
        report.own.distance = std::sqrt(squaredDistance(matrix.row(row), centroid, matrix.columns));
    }
    if (const int count = int(origin.source().annotations.size()); count > 0) {
        const auto source = origin.reopen(monitor);
        const std::int64_t sourceRow = origin.dataset().info.sourceRow(row);
        for (int annotation = 0; annotation < count; ++annotation)
            report.annotations.push_back(source->readAnnotation(annotation, sourceRow, 1).text(0));
    }
    report.nearest = listed(nearestRows(matrix, row, listedRows, monitor), origin, *shown, monitor);
    report.stays = staysOf(moment.history(), row, monitor);
    return report;
}

} // namespace

RowJobs::RowJobs(QObject* parent) : QObject(parent) {
    for (const JobRunner* runner : {&m_namer, &m_memberFinder, &m_reporter})
        connect(runner, &JobRunner::failed, this, &RowJobs::failed);
}

void RowJobs::readNames(const std::shared_ptr<const DatasetOrigin>& origin) {
    const std::optional<int> annotation = origin->source().rowNames;
    if (!annotation)
        return;
    m_namer.start([this, origin, index = *annotation](Job& job) -> Delivery {
        const auto source = origin->reopen(job.monitor());
        const auto read = [&](std::int64_t first, std::int64_t count) {
            return source->readAnnotation(index, first, count);
        };
        return [this, names = std::make_shared<const Annotation>(readWholeAnnotation(
                          read, source->info().rows, job.monitor()))] { emit namesRead(names); };
    });
}

void RowJobs::findMembers(const std::shared_ptr<const DatasetOrigin>& origin, const Moment& moment,
                          int cluster) {
    m_memberFinder.start([this, origin, moment, cluster](Job& job) -> Delivery {
        const Monitor& monitor = job.monitor();
        const auto shown = moment.snapshot(monitor);
        const auto rank = [&](const auto& find) {
            return listed(
                find(origin->dataset().matrix.view(), *shown, cluster, listedRows, monitor),
                *origin, *shown, monitor);
        };
        return [this, members = Members{rank(typicalRows), rank(outlyingRows)}] {
            emit membersFound(members);
        };
    });
}

void RowJobs::report(const std::shared_ptr<const DatasetOrigin>& origin, const Moment& moment,
                     std::int64_t row) {
    m_reporter.start([this, origin, moment, row](Job& job) -> Delivery {
        return
            [this, found = reportOn(*origin, moment, row, job.monitor())] { emit reported(found); };
    });
}

} // namespace lloydscope
