#include "core/export/Export.h"

#include "core/analysis/ProjectRows.h"
#include "core/data/Error.h"
#include "core/export/CsvExport.h"
#include "core/io/AtomicFile.h"
#include "core/io/runfile/RunFile.h"
#include "core/prepare/FitProjection.h"

#include <algorithm>

namespace lloydscope {

std::span<const ExportFormat> exportFormats() {
    const auto none = [](const SourceInfo&) { return std::string(); };
    static const std::vector<ExportFormat> formats{
        {"run", "Run file (HDF5)", "The run with its history.", {".h5", ".hdf5"}, none},
        {"labels", "Labels (CSV)", "Each row's cluster.", {".csv"}, none},
        {"centroids", "Centroids (CSV)", "Each cluster's size and centroid.", {".csv"}, none}};
    return formats;
}

const ExportFormat& formatOf(const ExportRequest& request, const SourceInfo& /*source*/) {
    for (const ExportFormat& format : exportFormats()) {
        const auto ends = [&](const std::string& end) { return request.file.ends_with(end); };
        if (request.format.empty() ? std::ranges::any_of(format.extensions, ends)
                                   : request.format == format.name)
            return format;
    }
    throw Error("No format suits " + request.file + ". Use .h5 or .csv.");
}

void checkExport(const ExportRequest& request, const SourceInfo& source) {
    formatOf(request, source);
    checkWritable(request.file, source.file);
}

std::vector<std::string> exportResult(const ExportRequest& request, const Result& result,
                                      Monitor& monitor) {
    const std::string& format = formatOf(request, result.info.source).name;
    if (format == "labels") {
        writeLabelsCsv(request.file, result.info, result.shown, monitor);
    } else if (format == "centroids") {
        writeCentroidsCsv(request.file, result.info, result.shown, monitor);
    } else {
        const PointCloud preview =
            result.cloud
                ? samplePoints(*result.cloud, previewPoints)
                : projectRows(result.dataset->matrix.view(),
                              fitProjection(*result.dataset, monitor), previewPoints, monitor);
        writeRunFile(request.file, result.info, *result.run, result.shown, preview, monitor);
    }
    return {};
}

} // namespace lloydscope
