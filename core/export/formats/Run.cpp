#include "core/export/Formats.h"
#include "core/io/runfile/RunFile.h"
#include "core/prepare/ColumnChoice.h"

namespace lloydscope::formats {

void writeRun(ExportJob& job) {
    // The run may have taken hours, so nothing that only adds to it may cost the file.
    const Result& result = job.result();
    if (!leavesOutRowNames(result.info.recipe, result.info.source))
        job.tryRowNames();
    if (!result.sparesSource) {
        job.tryDistances();
        job.attempt("the cluster means", [&] { job.fetchMeans(); });
    }
    PointCloud preview;
    if (!result.sparesSource || result.cloud)
        job.attempt("the preview", [&] { preview = job.project(previewPoints); });
    writeRunFile(job.destination(), result.info, *result.run, result.shown, preview, job.monitor(),
                 job.details(), result.names, job.request().workspace.get());
}

} // namespace lloydscope::formats
