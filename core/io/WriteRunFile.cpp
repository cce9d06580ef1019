#include "core/data/Memory.h"
#include "core/io/AtomicFile.h"
#include "core/io/Hdf5Arrays.h"
#include "core/io/Hdf5Attributes.h"
#include "core/io/RunFile.h"
#include "core/io/RunFormat.h"

#include <format>

namespace lloydscope {
namespace {

using namespace hdf5;

/// The file is put together in memory, where it is small beside the history that it compresses.
/// libhdf5 cannot close a file on a full disk, and then crashes when the program ends.
Handle createInMemory() {
    static std::atomic<std::uint64_t> serial = 0; // Open files need distinct names.
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_fapl_core(access, 1 << 20, false));
    // The 1.8 format has checksums on its metadata, and attributes of any size.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    const Handle creation(H5Pcreate(H5P_FILE_CREATE));
    check(H5Pset_obj_track_times(creation, false));
    // No file on a disk has a name that ends in a slash, so none is opened by mistake.
    const std::string name = std::format("lloydscope-run-{}/", ++serial);
    return Handle(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, creation, access));
}

void writeDescription(hid_t file, const DatasetInfo& dataset, const Run& run, int iteration) {
    writeText(file, "format", runformat::name);
    writeNumber(file, "format_version", runformat::version);
    writeText(file, "program_version", LLOYDSCOPE_VERSION);
    writeText(file, "source_file", dataset.source.file);
    writeText(file, "source_dataset", dataset.source.dataset);
    writeText(file, "content_hash", dataset.contentHash);
    writeNumber(file, "iteration", std::int64_t(iteration));
    writeNumber(file, "inertia", run.history.step(iteration).inertia);
    writeText(file, "stop_reason", std::string(stopReasonName(run.stopReason)));
    writeText(file, "engine_used", run.engine);
    writeText(file, "device_used", run.device);
    writeTexts(file, "warnings", run.warnings);
    writeNumber(file, "seconds_upload", run.seconds.upload);
    writeNumber(file, "seconds_seeding", run.seconds.seeding);
    writeNumber(file, "seconds_iterations", run.seconds.iterations);
    writeNumber(file, "gpu_bytes_used", run.gpuBytesUsed);
    writeNumber(file, "gpu_bytes_total", run.gpuBytesTotal);
    runformat::writeOptions(file, run.options);
}

void writeResult(hid_t file, const DatasetInfo& dataset, const Snapshot& shown,
                 const Monitor& monitor) {
    const int columns = dataset.columns();
    if (dataset.rowsLeftOut.empty())
        writeArray(file, "/labels", shown.labels, monitor);
    else
        writeArray(file, "/labels", dataset.sourceLabels(shown.labels), monitor);
    writeArray(file, "/centroids", dataset.inSourceUnits(shown.centroids), monitor, columns);
    writeArray(file, "/counts", shown.counts, monitor);
    const Handle model = createGroup(file, "/model");
    writeArray(file, "/model/centroids", shown.centroids, monitor, columns);
    writeArray(file, "/model/shift", dataset.shift, monitor);
    writeTexts(model, "column_names", dataset.source.columnNames);
}

void writePreview(hid_t file, const DatasetInfo& dataset, const PointCloud& preview,
                  const Monitor& monitor) {
    runformat::require(preview.size() <= previewPoints, "the preview has too many points");
    std::vector<std::int64_t> rows(preview.size());
    for (std::int64_t point = 0; point < preview.size(); ++point)
        rows[point] = dataset.sourceRow(preview.row(point));
    const Projection& projection = preview.projection;
    const Handle group = createGroup(file, "/preview");
    writeArray(file, "/preview/rows", rows, monitor);
    writeArray(file, "/preview/coordinates", preview.coordinates, monitor, 3);
    writeArray(file, "/preview/centre", projection.centre, monitor);
    writeArray(file, "/preview/axes", projection.axes, monitor, dataset.columns());
    writeArray(file, "/preview/origin",
               std::vector(projection.origin.begin(), projection.origin.end()), monitor);
    writeNumber(group, "dimensions", std::int64_t(projection.dimensions));
    writeTexts(group, "axis_names", {projection.axisNames.begin(), projection.axisNames.end()});
}

void copyOut(hid_t file, const ByteSink& append, Monitor& monitor) {
    check(H5Fflush(file, H5F_SCOPE_LOCAL));
    const std::size_t size = check(H5Fget_file_image(file, nullptr, 0));
    requireMemory(double(size), "Writing the run file");
    const auto image = std::make_unique_for_overwrite<char[]>(size);
    check(H5Fget_file_image(file, image.get(), size));
    constexpr std::size_t piece = 4 << 20;
    for (std::size_t done = 0; done < size; done += piece) {
        monitor.report(Phase::Writing, 0.9 + 0.1 * double(done) / double(size));
        append({image.get() + done, std::min(piece, size - done)});
    }
}

} // namespace

void writeRunFile(const std::string& file, const DatasetInfo& dataset, const Run& run,
                  const Snapshot& shown, const PointCloud& preview, Monitor& monitor) {
    silence();
    streamAtomically(file, dataset.source.file, [&](const ByteSink& append) {
        try {
            monitor.report(Phase::Writing, 0);
            const Handle image = createInMemory();
            writeDescription(image, dataset, run, shown.iteration);
            writeResult(image, dataset, shown, monitor);
            writePreview(image, dataset, preview, monitor);
            runformat::writeHistory(image, run.history, dataset.rows(), dataset.columns(), monitor);
            copyOut(image, append, monitor);
            monitor.report(Phase::Writing, 1);
        } catch (const Failure& failure) {
            throw Error(std::format("Cannot write {}: {}.", file, failure.what()));
        }
    });
}

} // namespace lloydscope
