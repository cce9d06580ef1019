#include "core/data/Format.h"
#include "core/io/AtomicFile.h"
#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/Hdf5MemoryFile.h"
#include "core/io/runfile/RunFile.h"
#include "core/io/runfile/RunFormat.h"

namespace lloydscope {
namespace {

using namespace hdf5;

void writeDescription(hid_t file, const DatasetInfo& dataset, const Run& run, int iteration) {
    writeText(file, "format", runformat::name);
    writeNumber(file, "format_version", runformat::version);
    writeText(file, "program_version", LLOYDSCOPE_VERSION);
    writeNumber(file, "iteration", std::int64_t(iteration));
    writeNumber(file, "inertia", run.history.step(iteration).inertia);
    writeText(file, "stop_reason", std::string(stopReasonName(run.stopReason)));
    writeText(file, "engine_used", run.engine);
    writeText(file, "device_used", run.device);
    writeTexts(file, "warnings", runformat::withoutCells(run.warnings, dataset));
    writeNumber(file, "seconds_upload", run.seconds.upload);
    writeNumber(file, "seconds_seeding", run.seconds.seeding);
    writeNumber(file, "seconds_iterations", run.seconds.iterations);
    writeNumber(file, "gpu_bytes_used", run.gpuBytesUsed);
    writeNumber(file, "gpu_bytes_total", run.gpuBytesTotal);
    writeText(file, "plan", run.plan);
    runformat::writeOptions(file, run.options);
    if (run.bookmark)
        runformat::writeBookmark(file, *run.bookmark);
}

void writeResult(hid_t file, const DatasetInfo& dataset, const Snapshot& shown,
                 const Monitor& monitor) {
    const int columns = dataset.columns();
    if (dataset.rowsLeftOut.empty())
        writeArray(file, "labels", shown.labels, monitor);
    else
        writeArray(file, "labels", dataset.sourceLabels(shown.labels), monitor);
    writeArray(file, "centroids", dataset.inSourceUnits(shown.centroids), monitor, columns);
    writeArray(file, "counts", shown.counts, monitor);
    writeArray(file, "model/centroids", shown.centroids, monitor, columns);
}

void writePreview(hid_t file, const DatasetInfo& dataset, const PointCloud& preview,
                  const Monitor& monitor) {
    runformat::require(preview.size() <= previewPoints, "the preview has too many points");
    std::vector<std::int64_t> rows(preview.size());
    for (std::int64_t point = 0; point < preview.size(); ++point)
        rows[point] = dataset.sourceRow(preview.row(point));
    const Projection& projection = preview.projection;
    const Handle group = createGroup(file, "preview");
    writeArray(file, "preview/rows", rows, monitor);
    writeArray(file, "preview/coordinates", preview.coordinates, monitor, 3);
    writeArray(file, "preview/centre", projection.centre, monitor);
    writeArray(file, "preview/axes", projection.axes, monitor, dataset.columns());
    writeArray(file, "preview/origin",
               std::vector(projection.origin.begin(), projection.origin.end()), monitor);
    writeNumber(group, "dimensions", std::int64_t(projection.dimensions));
    writeTexts(group, "axis_names", {projection.axisNames.begin(), projection.axisNames.end()});
}

void copyOut(std::string_view bytes, const ByteSink& append, Monitor& monitor) {
    constexpr std::size_t piece = 4 << 20;
    for (std::size_t done = 0; done < bytes.size(); done += piece) {
        monitor.report(Phase::Writing, 0.9 + 0.1 * double(done) / double(bytes.size()));
        append(bytes.substr(done, piece));
    }
}

} // namespace

void runformat::writeRun(hid_t file, const DatasetInfo& dataset, const Run& run,
                         const Snapshot& shown, const PointCloud& preview,
                         const RunDetails& details, const ClusterNames& names, Monitor& monitor) {
    writeDescription(file, dataset, run, shown.iteration);
    writeSource(file, dataset, monitor);
    writeModel(file, dataset, monitor);
    writeResult(file, dataset, shown, monitor);
    writeDetails(file, dataset, details, monitor);
    writeClusterNames(file, names, shown.k(), monitor);
    writePreview(file, dataset, preview, monitor);
    writeHistory(file, run.history, dataset.rows(), dataset.columns(), monitor);
}

void writeRunFile(Destination destination, const DatasetInfo& dataset, const Run& run,
                  const Snapshot& shown, const PointCloud& preview, Monitor& monitor,
                  const RunDetails& details, const ClusterNames& names,
                  const Workspace* workspace) {
    silence();
    destination.rules.inputs.push_back(dataset.source);
    streamAtomically(destination, monitor, [&](const ByteSink& append) {
        try {
            monitor.report(Phase::Writing, 0);
            MemoryFile image;
            const double share = workspace ? 1 / double(workspace->runs.size()) : 1;
            Monitor first(monitor, 0, share);
            Monitor rest(monitor, 0.9 * share, 0.9 * (1 - share));
            runformat::writeRun(image, dataset, run, shown, preview, details, names, first);
            if (workspace)
                runformat::writeWorkspace(image, *workspace, rest);
            copyOut(image.finish(), append, monitor);
            monitor.report(Phase::Writing, 1);
        } catch (const Failure& failure) {
            throw Error(formatText("Cannot write {}: {}.", destination.file, failure.what()));
        }
    });
}

} // namespace lloydscope
