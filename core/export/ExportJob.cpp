#include "core/export/ExportJob.h"

#include "core/analysis/ClusterProfile.h"
#include "core/analysis/RowMask.h"
#include "core/analysis/Statistics.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/export/Records.h"
#include "core/export/Result.h"
#include "core/export/SourceMarkers.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "core/raster/Placement.h"
#include "core/sources/Sources.h"
#include "core/sources/WholeAnnotation.h"
#include "core/sources/WrappedSource.h"
#include "core/sources/hdf5/OwnFormat.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope {

constexpr const char* ownPartCount = "lloydscope_parts";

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

Palette ExportJob::palette() const {
    return m_request.palette ? *m_request.palette
                             : Palette::apart(m_result.shown.centroids, m_monitor);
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
        // This process has read any dataset that is at hand. If the files are older than the
        // process, they still hold that dataset, and no pass is needed to check it.
        if (!m_dataset && memoryToLoad(*opened, info().recipe, &info()) <= roomForRows(*opened))
            m_dataset = std::make_shared<const Dataset>(reloadDataset(info(), *opened, m_monitor));
        else if (!m_dataset)
            m_dataset = rescanDataset(info(), *opened, m_monitor);
        else if (!isUntouchedSinceLaunch(info().source))
            rescanDataset(info(), *opened, m_monitor);
        m_source = std::move(opened);
        m_source->held = m_dataset->sourceRows;
        m_source->accelerator = m_dataset->accelerator;
    } catch (const SourceLost& loss) {
        m_sourceFault = loss.what();
        const std::string table = splitAtColon(info().source.reading.annotations).file;
        const bool isTable = !table.empty() && !stampOf(table) && stampOf(info().source.file);
        m_sourceFault += formatText(" Put the run's data back, or say where it is now{}.",
                                    optionHint({isTable ? "annotations" : "source"}));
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

const Dataset& ExportJob::heldDataset() {
    if (isFed()) {
        throw Error(
            "Duplicates, and samples that are not random, need all rows in memory. Allow more "
            "of it ⟦option memory-limit⟧.");
    }
    return dataset();
}

std::pair<MarkerTable, SourceInfo> ExportJob::markers() {
    RowSource& own = source();
    std::unique_ptr<RowSource> other;
    if (const std::string& path = m_request.valuesFrom; !path.empty()) {
        other = own.openBeside ? own.openBeside(path) : nullptr;
        if (!other || other->info().rows != own.info().rows) {
            throw Error(formatText("There is no {} with the rows of {}. Name another ⟦option "
                                   "values-from⟧.",
                                   path, own.info().title()));
        }
    }
    RowSource& rows = other ? *other : own;
    rows.accelerator = own.accelerator;
    const MatrixGroups* tested = testedGroups();
    MarkerTable table = findMarkers(rows, info(), other ? RowSteps() : RowSteps(info()),
                                    tested != nullptr ? tested->labels : m_result.shown.labels,
                                    tested != nullptr ? int(tested->groups.size()) : k(),
                                    m_request.markers, m_monitor);
    if (tested != nullptr && tested->hasRest)
        table.groups.back().ranking.clear();
    return {std::move(table), rows.info()};
}

const MatrixGroups* ExportJob::testedGroups() {
    if (m_request.testsAnnotation && !m_testedGroups)
        m_testedGroups.emplace(*m_result.annotation, info());
    return m_testedGroups ? &*m_testedGroups : nullptr;
}

Keywords ExportJob::keywords() {
    RowSource& rows = source();
    const std::optional<int> named = namedText(m_request, rows.info());
    return findKeywords(rows, named ? *named : likeliestText(rows), info(), m_result.shown,
                        m_monitor);
}

PointCloud ExportJob::project(std::int64_t maxPoints, Monitor& monitor) {
    const PointCloud* cloud = m_result.cloud.get();
    if (cloud != nullptr && cloud->size() >= std::min(maxPoints, info().rows()))
        return samplePoints(*cloud, maxPoints);
    if (Communicator alone; isFed())
        return projectFeed(*openFeed(source(), info()), info(), maxPoints, alone, monitor);
    const Dataset& data = dataset();
    const bool isFitted = cloud != nullptr && cloud->projection.dimensions > 0;
    return projectRows(data.matrix.view(),
                       isFitted ? cloud->projection : fitProjection(data, monitor), maxPoints,
                       monitor);
}

const RowMap& ExportJob::map() {
    if (details().map)
        return *details().map;
    if (isFed())
        throw Error("A map needs all rows in memory. Allow more of it ⟦option memory-limit⟧.");
    const RowMap& made =
        *(ownDetails().map = std::make_shared<const RowMap>(fitMap(dataset(), {}, m_monitor)));
    if (!made.note.empty())
        warn("About the map: " + made.note);
    return made;
}

const RowMap* ExportJob::optionalMap() {
    if (m_request.makesMap)
        attempt("the map", [&] { map(); });
    return details().map.get();
}

std::vector<double> ExportJob::computeMeans() {
    return holdsSourceValues(info()) && !isFed()
               ? clusterMeans(dataset(), m_result.shown.labels, k(), m_monitor)
               : clusterMeans(source(), info().rowsLeftOut, m_result.shown.labels, k(), m_monitor);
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
        Communicator alone;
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

std::string freeName(const std::string& name, const NameTest& isTaken) {
    std::string candidate = name;
    for (int number = 2; isTaken(candidate); ++number)
        candidate = name + '_' + std::to_string(number);
    return candidate;
}

bool hasColumn(const SourceInfo& source, const std::string& name) {
    return std::ranges::count(source.annotations, name, &AnnotationInfo::name) > 0 ||
           (source.subject != Subject::Cells && std::ranges::count(source.columnNames, name) > 0);
}

std::string labelColumnName(const ExportRequest& request, const NameTest& isTaken) {
    if (request.column.empty())
        return freeName("cluster", isTaken);
    if (isTaken(request.column)) {
        throw Error("The source has a column '" + request.column +
                    "' already. Give the new one another name ⟦option label-column⟧.");
    }
    return request.column;
}

std::string labelColumnName(const ExportRequest& request, const SourceInfo& source) {
    return labelColumnName(request,
                           [&](const std::string& name) { return hasColumn(source, name); });
}

void countOwnParts(hid_t file, const ExportRequest& request) {
    if (hdf5::hasAttribute(file, ownPartCount))
        hdf5::check(H5Adelete(file, ownPartCount));
    // The count is a part itself.
    if (!request.rules.isNamedByUser)
        hdf5::writeNumber(file, ownPartCount, std::int64_t(hdf5::partsOfFile(file).size()) + 1);
}

bool hasOnlyOwnParts(const ExistingFile& file) {
    try {
        const hdf5::Handle root = hdf5::openFile(file.path);
        return hdf5::exportKind(root) == formatOf(file.request, file.source).name &&
               hdf5::readNumber<std::int64_t>(root, ownPartCount) ==
                   std::ssize(hdf5::partsOfFile(root));
    } catch (const Error&) {
        return false;
    }
}

} // namespace lloydscope
