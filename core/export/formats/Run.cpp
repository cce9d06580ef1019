#include "core/export/Formats.h"
#include "core/io/runfile/RunFile.h"

namespace lloydscope::formats {

void writeRun(ExportJob& job) {
    // The run may have taken hours, so nothing that only adds to it may cost the file.
    job.tryRowNames();
    job.tryDistances();
    job.attempt("the cluster means", [&] { job.fetchMeans(); });
    PointCloud preview;
    job.attempt("the preview", [&] { preview = job.project(previewPoints); });
    const Result& result = job.result();
    writeRunFile(job.request().file, result.info, *result.run, result.shown, preview, job.monitor(),
                 job.details(), result.names, job.request().workspace.get());
}

} // namespace lloydscope::formats
