#include "core/export/ExportJob.h"

#include "core/analysis/ClusterMeans.h"
#include "core/analysis/ProjectRows.h"
#include "core/analysis/RowDistances.h"
#include "core/analysis/SourceRows.h"
#include "core/data/Error.h"
#include "core/export/FedDetails.h"
#include "core/io/SourceFiles.h"
#include "core/io/WatchedSource.h"
#include "core/io/WholeAnnotation.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/ScanDataset.h"

#include <cmath>
#include <utility>

namespace lloydscope {

ExportJob::ExportJob(const ExportRequest& request, const Result& result, Monitor& monitor)
    : m_request(request),
      m_result(result),
      m_monitor(monitor),
      m_watch(result.info.source),
      m_dataset(result.dataset),
      m_details(result.details ? result.details.get() : &m_ownDetails) {}

Destination ExportJob::destination() const {
    Destination destination = destinationOf(m_request, info().source, m_result.names);
    destination.isUnfinished = m_result.run && m_result.run->stopReason == StopReason::Cancelled;
    return destination;
}

const std::vector<std::int32_t>& ExportJob::labels() {
    if (m_labels.empty())
        m_labels = info().sourceLabels(m_result.shown.labels);
    return m_labels;
}

std::vector<std::int64_t> ExportJob::selectedRows() const {
    return m_request.selection ? sourceRowsOf(*m_request.selection, info())
                               : std::vector<std::int64_t>();
}

RowSource& ExportJob::source() {
    if (m_source)
        return *m_source;
    if (!m_sourceFault.empty())
        throw Error(m_sourceFault);
    try {
        std::unique_ptr<RowSource> opened =
            watched(reopenSource(info(), m_result.open, m_monitor), m_watch);
        requireSameRowNames(info().source, m_result.details.get(), *opened, m_monitor);
        // A dataset at hand was read by this program, so files that are older still hold it. That
        // spares a pass.
        if (!m_dataset && memoryToLoad(*opened, info().recipe, &info()) <= roomForRows(*opened))
            m_dataset = std::make_shared<const Dataset>(reloadDataset(info(), *opened, m_monitor));
        else if (!m_dataset)
            m_dataset = rescanDataset(info(), *opened, m_monitor);
        else if (!isUntouchedSinceLaunch(info().source))
            rescanDataset(info(), *opened, m_monitor);
        m_source = std::move(opened);
    } catch (const SourceLost& loss) {
        m_sourceFault = loss.what();
        m_sourceFault += " Put the run's data back, or say where it is now (export --source).";
        throw Error(m_sourceFault);
    } catch (const Error& error) {
        m_sourceFault = error.what();
        throw;
    }
    return *m_source;
}

const Dataset& ExportJob::dataset() {
    if (!m_dataset)
        source();
    return *m_dataset;
}

PointCloud ExportJob::project(std::int64_t maxPoints) {
    const PointCloud* cloud = m_result.cloud.get();
    if (cloud != nullptr && cloud->size() >= std::min(maxPoints, info().rows()))
        return samplePoints(*cloud, maxPoints);
    if (Team alone; isFed())
        return projectFeed(*openFeed(source(), info()), info(), maxPoints, alone, m_monitor);
    const Dataset& data = dataset();
    const bool isFitted = cloud != nullptr && cloud->projection.dimensions > 0;
    return projectRows(data.matrix.view(),
                       isFitted ? cloud->projection : fitProjection(data, m_monitor), maxPoints,
                       m_monitor);
}

std::vector<double> ExportJob::computeMeans() {
    return holdsSourceValues(info()) && !isFed()
               ? clusterMeans(dataset(), m_result.shown.labels, k(), m_monitor)
               : clusterMeans(source(), labels(), k(), m_monitor);
}

void ExportJob::fetchMeans() {
    if (details().means.empty())
        ownDetails().means = computeMeans();
}

void ExportJob::fetchAllMeans() {
    const std::vector<double>& means = details().means;
    if (means.empty()) {
        fetchMeans();
        return;
    }
    std::vector<bool> isKnown(info().source.columns);
    for (const std::int32_t column : info().preparation.columns)
        isKnown[column] = true;
    for (std::size_t cell = 0; cell < means.size(); ++cell) {
        if (!std::isnan(means[cell]))
            isKnown[cell % isKnown.size()] = true;
    }
    if (std::ranges::count(isKnown, false) > 0) {
        attempt("the means of the columns that were left out",
                [&] { ownDetails().means = computeMeans(); });
    }
}

void ExportJob::tryRowNames() {
    if (details().rowNames || !info().source.rowNames)
        return;
    attempt("the row names", [&] {
        RowSource& rows = source();
        const std::optional<int> names = rows.info().rowNames;
        if (!names)
            throw Error(info().source.title() + " no longer names its rows.");
        ownDetails().rowNames = readWholeAnnotation(rows, *names, m_monitor);
    });
}

void ExportJob::tryDistances() {
    if (!details().distances.empty())
        return;
    attempt("the distances", [&] {
        const Snapshot& shown = m_result.shown;
        Team alone;
        ownDetails().distances =
            isFed()
                ? feedDistances(*openFeed(source(), info()), shown, alone, m_monitor)
                : rowDistances(dataset().matrix.view(), shown.labels, shown.centroids, m_monitor);
    });
}

bool ExportJob::attempt(const std::string& part, const std::function<void()>& fetch) {
    try {
        fetch();
        return true;
    } catch (const Error& error) {
        warn(m_request.file + " lacks " + part + ". " + error.what());
        return false;
    }
}

RunDetails& ExportJob::ownDetails() {
    if (m_details != &m_ownDetails)
        m_ownDetails = *std::exchange(m_details, &m_ownDetails);
    return m_ownDetails;
}

} // namespace lloydscope
