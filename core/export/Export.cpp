#include "core/export/Export.h"

#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/export/Formats.h"
#include "core/export/Naming.h"
#include "core/export/OwnShape.h"
#include "core/io/AtomicFile.h"
#include "core/io/hdf5/Hdf5.h"

#include <algorithm>

namespace lloydscope {
namespace {

std::string noObjection(const SourceInfo& /*source*/) {
    return {};
}

std::string tableObjection(const SourceInfo& source) {
    // A table whose columns are headed by wavelengths counts as spectra.
    const bool hasHeadings =
        source.subject == Subject::Spectra && !source.columnNames.empty() && source.grid().empty();
    return source.subject == Subject::Table || hasHeadings ? "" : "The source is not a table.";
}

std::string labelMapObjection(const SourceInfo& source) {
    return source.axes.size() >= 3 ? "" : "The rows are not the pixels of an image cube.";
}

struct Formats {
    std::vector<ExportFormat> descriptions;
    std::vector<void (*)(ExportJob&)> writers;

    void add(void (*write)(ExportJob&), ExportFormat format) {
        writers.push_back(write);
        descriptions.push_back(std::move(format));
    }
};

Formats listFormats() {
    using namespace formats;
    const std::vector<std::string> hdf5{".h5", ".hdf5", ".hdf"};
    const std::vector<std::string> csv{".csv", ".tsv"};
    Formats all;
    all.add(writeRun, {"run", "Run file (HDF5)", "The run with its history, names and means.", hdf5,
                       noObjection});
    all.add(writeAnnData, {"anndata",
                           "AnnData with a cluster column",
                           "A copy of the .h5ad file with the clusters in obs.",
                           {".h5ad"},
                           annDataObjection,
                           false,
                           true});
    all.add(writeTable,
            {"table", "Table with a cluster column (CSV)",
             "The whole table, and each row's cluster.", csv, tableObjection, false, true});
    all.add(writeLabels,
            {"labels", "Labels (CSV)", "Each row's name, cluster and distance to its centroid.",
             csv, noObjection});
    all.add(writeCentroids, {"centroids", "Centroids (CSV)",
                             "Each cluster's size and centroid, as prepared.", csv, noObjection});
    all.add(writeMeans, {"means", "Cluster means or mean spectra (CSV)",
                         "Each cluster's means in the source's units, on the source's axis.", csv,
                         noObjection});
    all.add(writeLabelMap, {"tiff",
                            "Label map (TIFF)",
                            "Each pixel's cluster, as an integer image.",
                            {".tif", ".tiff"},
                            labelMapObjection});
    all.add(writeNpy, {"npy", "Labels (NumPy)", "Each row's cluster.", {".npy"}, noObjection});
    all.add(writePolyData, {"vtp",
                            "Points for ParaView (VTP)",
                            "The picture's points, with their clusters and distances.",
                            {".vtp"},
                            noObjection});
    all.add(writeClusterRows, {"rows", "One cluster's rows (HDF5)",
                               "One cluster's values, names and annotations, as a new dataset.",
                               hdf5, noObjection, true});
    return all;
}

const Formats& allFormats() {
    static const Formats all = listFormats();
    return all;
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
           ". Use one of them, or name the format (--format).";
}

[[noreturn]] void refuse(const ExportRequest& request, const std::string& reason) {
    throw Error("Cannot write " + request.file + ". " + reason);
}

} // namespace

std::span<const ExportFormat> exportFormats() {
    return allFormats().descriptions;
}

const ExportFormat& formatOf(const ExportRequest& request, const SourceInfo& source) {
    const std::string ending = extensionOf(request.file);
    const auto isMeant = [&](const ExportFormat& format) {
        if (!request.format.empty())
            return format.name == request.format;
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
        refuse(request, "One cluster's rows (--cluster) become an HDF5 file. End its name in .h5.");
    if (isStream(request.file)) {
        refuse(request,
               "A pipe or a device needs the name of a format (--format). The formats are " +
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
        return hasShapeOf(file, request, source, hasNames);
    };
    return destination;
}

Clearance checkExport(const ExportRequest& request, const SourceInfo& source,
                      const ClusterNames& names, const Monitor& monitor) {
    const ExportFormat& format = formatOf(request, source);
    if (format.takesCluster && !request.selection && request.cluster.value_or(-1) < 0)
        refuse(request, "Say which cluster's rows to write, counting from 0 (--cluster).");
    if (!format.takesCluster && request.cluster) {
        refuse(request, "The format '" + format.name +
                            "' holds all clusters. Do not choose one (--cluster).");
    }
    if (!format.takesColumn && !request.column.empty()) {
        refuse(request,
               "The format '" + format.name +
                   "' adds no column to a copy of the source. Do not name one (--label-column).");
    }
    if (format.name == "anndata" &&
        (request.column.find('/') != std::string::npos || request.column == "." ||
         request.column == "_index" || request.column == "__categories")) {
        refuse(request, "AnnData cannot have a column '" + request.column +
                            "'. Give it another name (--label-column).");
    }
    labelColumnName(request, [&](const std::string& name) { return hasColumn(source, name); });
    return checkWritable(destinationOf(request, source, names), monitor);
}

std::vector<std::string> exportResult(const ExportRequest& request, const Result& result,
                                      Monitor& monitor) {
    ExportRequest cleared = request;
    cleared.rules.clearance = checkExport(request, result.info.source, result.names, monitor);
    const ExportFormat& format = formatOf(request, result.info.source);
    hdf5::silence();
    ExportJob job(cleared, result, monitor);
    try {
        allFormats().writers[&format - exportFormats().data()](job);
    } catch (const hdf5::Failure& failure) {
        throw Error(formatText("Cannot write {}: {}.", request.file, failure.what()));
    }
    return job.warnings();
}

} // namespace lloydscope
