#include "core/export/Export.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/export/ExportJob.h"
#include "core/export/Records.h"
#include "core/prepare/Selection.h"
#include "core/raster/PixelGrid.h"
#include "core/sources/hdf5/Hdf5.h"
#include "core/store/AtomicFile.h"
#include "core/store/RunFile.h"

#include <algorithm>
#include <array>
#include <future>
#include <utility>

namespace lloydscope {
namespace {

void writeRunExport(ExportJob& job) {
    // The run may have taken hours, so a detail that cannot be fetched must not fail the export.
    const Result& result = job.result();
    // The preview keeps few threads busy, so it is made beside the passes over the rows.
    const bool isHeld = result.dataset && !result.dataset->matrix.empty() && !result.sparesSource;
    Monitor quiet(&job.monitor());
    std::future<PointCloud> projected =
        std::async(isHeld ? std::launch::async : std::launch::deferred,
                   [&] { return job.project(previewPoints, isHeld ? quiet : job.monitor()); });
    if (!leavesOutRowNames(result.info.recipe, result.info.source))
        job.tryRowNames();
    if (!result.sparesSource) {
        job.tryDistances();
        job.attempt("the cluster means", [&] { job.fetchMeans(); });
    }
    job.optionalMap();
    PointCloud preview;
    if (!result.sparesSource || result.cloud)
        job.attempt("the preview", [&] { preview = projected.get(); });
    writeRunFile(job.destination(), result.info, *result.run, result.shown, preview, job.monitor(),
                 job.details(), result.names, job.request().workspace.get());
}

ExportFormat runFileFormat() {
    return {.name = "run",
            .label = "Run file (HDF5)",
            .help = "The run with its history, names and means.",
            .extensions = {".h5", ".hdf5", ".hdf"},
            .holdsMap = true,
            .holdsRun = true,
            .write = writeRunExport};
}

/// ".h5 (run), .csv (labels)" and so on: what each usual ending means for this source.
std::string endingsFor(const SourceInfo& source) {
    std::vector<std::string> seen;
    std::vector<std::string> choices;
    for (const ExportFormat& format : exportFormats()) {
        const std::string& ending = format.extensions.front();
        if (format.objection(source).empty() && std::ranges::count(seen, ending) == 0) {
            seen.push_back(ending);
            choices.push_back(ending + " (" + format.name + ')');
        }
    }
    return "The endings that suit this data are " + formatList(choices, choices.size()) +
           ". Use one of them, or name the format ⟦option format⟧.";
}

[[noreturn]] void refuse(const ExportRequest& request, const std::string& reason) {
    throw Error("Cannot write " + request.file + ". " + reason);
}

} // namespace

std::span<const ExportFormat> exportFormats() {
    using namespace formats;
    static const std::array all{
        runFileFormat(),     annDataFormat(),  tableFormat(),     labelsFormat(),
        centroidsFormat(),   meansFormat(),    labelMapFormat(),  labelPngFormat(),
        npyFormat(),         mapFormat(),      polyDataFormat(),  labelledCloudFormat(),
        clusterRowsFormat(), parquetFormat(),  jsonLinesFormat(), keptCsvFormat(),
        duplicatesFormat(),  keywordsFormat(), markersFormat()};
    return all;
}

const ExportFormat& formatOf(const ExportRequest& request, const SourceInfo& source) {
    const std::string ending = extensionOf(request.file);
    // Hundreds of columns for the vectors would bury the texts of an embedding set.
    const bool prefersRecords =
        (ending == ".csv" || ending == ".tsv") &&
        (request.isCurated() ||
         (source.layoutType.kind == LayoutType::Kind::Records && source.dataset != "/"));
    const auto isMeant = [&](const ExportFormat& format) {
        if (!request.format.empty())
            return format.name == request.format;
        if (prefersRecords && !format.takesCuration)
            return false;
        return format.takesCluster == request.cluster.has_value() &&
               std::ranges::count(format.extensions, ending) > 0;
    };
    std::string objection;
    std::vector<std::string> names;
    for (const ExportFormat& format : exportFormats()) {
        names.push_back(format.name);
        if (!isMeant(format))
            continue;
        objection = format.objection(source);
        if (objection.empty())
            return format;
    }
    if (!objection.empty())
        refuse(request, objection + ' ' + endingsFor(source));
    if (!request.format.empty()) {
        refuse(request, formatText("There is no format '{}'. The formats are {}.", request.format,
                                   formatList(names, names.size())));
    }
    if (request.cluster)
        refuse(request,
               "One cluster's rows ⟦option cluster⟧ become an HDF5 file. End its name in .h5.");
    if (isStream(request.file)) {
        refuse(request,
               "A pipe or a device needs the name of a format ⟦option format⟧. The formats are " +
                   formatList(names, names.size()) + '.');
    }
    refuse(request, "Its ending names no format. " + endingsFor(source));
}

Destination destinationOf(const ExportRequest& request, const SourceInfo& source,
                          const ClusterNames& names) {
    Destination destination{request.file, request.rules, names};
    destination.rules.inputs.push_back(source);
    destination.hasSameShape = [&request, &source,
                                hasNames = !names.empty()](const std::string& file) {
        const ExportFormat& format = formatOf(request, source);
        return format.hasSameShape != nullptr &&
               format.hasSameShape({file, request, source, hasNames});
    };
    return destination;
}

Clearance checkExport(const ExportRequest& request, const SourceInfo& source,
                      const ClusterNames& names, const Monitor& monitor,
                      const OwnAnnotation* annotation) {
    const ExportFormat& format = formatOf(request, source);
    if (format.takesCluster && !request.selection && request.cluster.value_or(-1) < 0)
        refuse(request, "Say which cluster's rows to write, counting from 0 ⟦option cluster⟧.");
    if (!format.takesCluster && request.cluster) {
        refuse(request, "The format '" + format.name +
                            "' holds all clusters. Leave out the choice of one ⟦option cluster⟧.");
    }
    if (!format.takesColumn && !request.column.empty()) {
        refuse(request, "The format '" + format.name +
                            "' adds no column to a copy of the source. Leave out its name ⟦option "
                            "label-column⟧.");
    }
    if (!format.holdsMap && request.makesMap) {
        refuse(request, "The format '" + format.name +
                            "' holds no map. Leave that out ⟦option map⟧, or write it by itself "
                            "⟦option format map⟧.");
    }
    if (format.columnObjection != nullptr) {
        if (const std::string objection = format.columnObjection(request.column);
            !objection.empty())
            refuse(request, objection + " Give it another name ⟦option label-column⟧.");
    }
    if (!format.takesCuration && request.isCurated()) {
        refuse(request, "The format '" + format.name +
                            "' has its own rows and columns. Only Parquet, JSON Lines and "
                            "CSV keep some rows or fields ⟦option format csv⟧.");
    }
    if ((request.markers != MarkerOptions() || request.testsAnnotation ||
         !request.valuesFrom.empty()) &&
        format.name != "markers" && format.name != "anndata")
        refuse(request,
               "The format '" + format.name +
                   "' holds no markers. Write them by themselves ⟦option format markers⟧.");
    if (format.name == "duplicates" && request.curation.sample)
        refuse(request,
               "A list of duplicates is whole. Leave out the sample ⟦option per-cluster⟧.");
    if (request.namesByKeywords && !formats::keywordsFormat().objection(source).empty())
        refuse(request, formats::keywordsFormat().objection(source));
    namedText(request, source);
    if (!request.fields.empty())
        chosenFields(request, recordFieldsOf(request, source, {}, 3, annotation));
    labelColumnName(request, source);
    return checkWritable(destinationOf(request, source, names), monitor);
}

std::vector<std::string> exportResult(const ExportRequest& request, const Result& result,
                                      Monitor& monitor) {
    ExportRequest cleared = request;
    cleared.rules.clearance =
        checkExport(request, result.info.source, result.names, monitor, result.annotation.get());
    if (request.testsAnnotation && !result.annotation)
        refuse(request, "There is no annotation to test. Name clusters in the window, or leave "
                        "that out ⟦option by-annotation⟧.");
    hdf5::silence();
    ExportJob job(cleared, result, monitor);
    if (std::exchange(cleared.namesByKeywords, false)) {
        // The run may have taken hours, so it is written even without them.
        Result named = result;
        job.attempt("the keywords", [&] { named.names.merge(namesOf(job.keywords())); });
        named.dataset = job.datasetAtHand();
        std::vector<std::string> warnings = exportResult(cleared, named, monitor);
        warnings.insert(warnings.begin(), job.warnings().begin(), job.warnings().end());
        return warnings;
    }
    try {
        formatOf(request, result.info.source).write(job);
    } catch (const Failure& failure) {
        throw Error(formatText("Cannot write {}: {}.", request.file, failure.what()));
    }
    return job.warnings();
}

std::string extensionOf(const std::string& file) {
    const std::size_t dot = file.find_last_of("./");
    return dot != file.npos && file[dot] == '.' ? lowerCase(file.substr(dot)) : "";
}

std::vector<GridColumn> gridColumns(const SourceInfo& source) {
    std::vector<GridColumn> columns;
    std::int64_t stride = source.rows;
    for (const Axis& axis : source.grid()) {
        const int index = int(columns.size());
        const int number = index < source.columnAxis ? index : index + 1;
        stride /= axis.length;
        columns.push_back({axisHeading(axis, "axis " + std::to_string(number)), axis, stride});
    }
    return columns;
}

} // namespace lloydscope
