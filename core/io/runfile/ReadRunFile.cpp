#include "core/data/Format.h"
#include "core/data/RowsLeftOut.h"
#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/runfile/RunFile.h"
#include "core/io/runfile/RunFormat.h"

namespace lloydscope {
namespace {

using namespace hdf5;
using runformat::require;

void requireKnownVersion(hid_t file, const std::string& name) {
    if (!runformat::isRunFile(file))
        throw Error(name + " is not a Lloydscope run file. Open it as data instead.");
    const auto version = readNumber<std::int64_t>(file, "format_version");
    require(version >= 1, "the attribute format_version is out of range");
    if (version > runformat::version) {
        throw Error(formatText("{} is a run file of format {}, and this Lloydscope reads formats "
                               "up to {}. Open it with a newer Lloydscope.",
                               name, version, runformat::version));
    }
}

Snapshot readResult(hid_t file, DatasetInfo& dataset, const Monitor& monitor) {
    Snapshot shown;
    shown.iteration = readNumber<std::int32_t>(file, "iteration");
    shown.counts = readArray<std::int64_t>(file, "counts", ArrayReader::anyLength, monitor);
    require(!shown.counts.empty() && std::in_range<int>(shown.counts.size()),
            "/counts has the wrong shape");
    const int columns = dataset.columns();
    shown.centroids = readArray<float>(file, "model/centroids", shown.k(), monitor, columns);
    require(readArray<double>(file, "centroids", shown.k(), monitor, columns) ==
                dataset.inSourceUnits(shown.centroids),
            "/centroids disagrees with /model");

    shown.labels = readArray<std::int32_t>(file, "labels", dataset.source.rows, monitor);
    std::vector<std::int64_t> counts(shown.k());
    std::int64_t kept = 0;
    for (std::int64_t row = 0; row < dataset.source.rows; ++row) {
        const std::int32_t label = shown.labels[row];
        if (label == -1) {
            dataset.rowsLeftOut.push_back(row);
        } else {
            runformat::requireCluster(label, shown.k(), "/labels");
            shown.labels[kept++] = label;
            ++counts[label];
        }
    }
    shown.labels.resize(kept);
    require(kept > 0, "/labels leaves out every row");
    require(counts == shown.counts, "/counts disagrees with /labels");
    require(dataset.rowsFiltered >= 0 && dataset.rowsFiltered <= std::ssize(dataset.rowsLeftOut),
            "the attribute rows_filtered is out of range");
    return shown;
}

/// All but the history and the last snapshot.
Run readDescription(hid_t file) {
    Run run;
    run.options = runformat::readOptions(file);
    run.engine = readText(file, "engine_used");
    run.device = readText(file, "device_used");
    const auto stopReason = stopReasonFromName(readText(file, "stop_reason"));
    if (!stopReason)
        throw Failure("the attribute stop_reason is unknown");
    run.stopReason = *stopReason;
    run.warnings = readTexts(file, "warnings");
    run.seconds.upload = readNumber<double>(file, "seconds_upload");
    run.seconds.seeding = readNumber<double>(file, "seconds_seeding");
    run.seconds.iterations = readNumber<double>(file, "seconds_iterations");
    run.gpuBytesUsed = readNumber<std::int64_t>(file, "gpu_bytes_used");
    run.gpuBytesTotal = readNumber<std::int64_t>(file, "gpu_bytes_total");
    if (hasAttribute(file, "plan"))
        run.plan = readText(file, "plan");
    run.bookmark = runformat::readBookmark(file);
    return run;
}

Projection readProjection(hid_t file, int columns, const Monitor& monitor) {
    const Handle group(H5Oopen(file, "preview", H5P_DEFAULT));
    Projection projection;
    projection.dimensions = readNumber<std::int32_t>(group, "dimensions");
    require(projection.dimensions >= 0 && projection.dimensions <= 3,
            "the attribute dimensions is out of range");
    if (projection.dimensions == 0)
        return projection;
    projection.centre = readArray<double>(file, "preview/centre", columns, monitor);
    projection.axes = readArray<double>(file, "preview/axes", 3, monitor, columns);
    std::ranges::copy(readArray<double>(file, "preview/origin", 3, monitor),
                      projection.origin.begin());
    const std::vector<std::string> names = readTexts(group, "axis_names");
    require(names.size() == 3, "the attribute axis_names has the wrong length");
    std::ranges::copy(names, projection.axisNames.begin());
    return projection;
}

/// Where a step pca lacks its total, a stored share is one of the kept components alone.
void dropPartialShares(Projection& projection, const Preparation& preparation) {
    const auto lacksTotal = [](const FittedStep& step) {
        return step.name.starts_with("pca:") && !step.arrays.contains("total_variance");
    };
    if (std::ranges::none_of(preparation.steps, lacksTotal))
        return;
    for (std::string& name : projection.axisNames)
        name.resize(std::min(name.size(), name.find(" (")));
}

PointCloud readPreview(hid_t file, const DatasetInfo& dataset, const Monitor& monitor) {
    PointCloud preview;
    preview.rows = readArray<std::int64_t>(file, "preview/rows", ArrayReader::anyLength, monitor);
    preview.coordinates =
        readArray<float>(file, "preview/coordinates", std::ssize(preview.rows), monitor, 3);
    preview.projection = readProjection(file, dataset.columns(), monitor);
    dropPartialShares(preview.projection, dataset.preparation);
    require(preview.rows.empty() || preview.projection.dimensions > 0,
            "the attribute dimensions is out of range");

    const std::vector<std::int64_t>& gaps = dataset.rowsLeftOut;
    std::int64_t previous = -1;
    for (std::int64_t& row : preview.rows) {
        require(row > previous && row < dataset.source.rows &&
                    !std::ranges::binary_search(gaps, row),
                "/preview/rows is out of range or out of order");
        previous = row;
        row = matrixRowOf(row, gaps);
    }
    if (preview.size() == dataset.rows())
        preview.rows.clear();
    return preview;
}

} // namespace

bool runformat::isRunFile(hid_t file) {
    try {
        return readText(file, "format") == name;
    } catch (const Failure&) {
        return false;
    }
}

SavedRun runformat::readRun(hid_t file, Monitor& monitor) {
    SavedRun saved;
    saved.run = readDescription(file);
    saved.dataset = readModel(file, readSource(file, monitor), monitor);
    saved.run.options.spherical = saved.dataset.recipe.isCosine();
    const Snapshot shown = readResult(file, saved.dataset, monitor);
    saved.shownIteration = shown.iteration;
    saved.preview = readPreview(file, saved.dataset, monitor);
    saved.details = readDetails(file, saved.dataset, shown.k(), monitor);
    saved.names = readClusterNames(file, shown.k(), monitor);
    readHistory(file, shown, saved.dataset.columns(), saved.run, monitor);
    return saved;
}

SavedRun readRunFile(const std::string& file, Monitor& monitor) {
    monitor.report(Phase::Reading, 0);
    try {
        const Handle handle = openFile(file);
        requireKnownVersion(handle, file);
        return runformat::readRun(handle, monitor);
    } catch (const Failure& failure) {
        throw Error(formatText("The run file {} is damaged: {}. Use another copy, or run again.",
                               file, failure.what()));
    }
}

} // namespace lloydscope
