#include "app/cli/ClusterCommand.h"

#include "app/cli/Input.h"
#include "app/cli/Interrupts.h"
#include "core/data/Format.h"
#include "core/export/ModelMatch.h"
#include "core/prepare/LoadDataset.h"
#include "core/run/Cluster.h"

#include <tbb/global_control.h>

#include <future>

namespace lloydscope::cli {
namespace {

Run clusterAloud(const Input& input, Console& console, Monitor& monitor) {
    // Said now, since they may be why the run is refused or not worth waiting for.
    const std::vector<std::string>& dataWarnings = input.dataset->info.warnings;
    console.warn(dataWarnings);

    int printed = 0;
    const auto printIterations = [&](const History& history) {
        while (printed < history.iterations()) {
            ++printed;
            const RecordedStep& step = history.step(printed);
            if (step.kind == StepKind::Improve)
                console.printLine(formatText("better centroids: inertia {:.9g}", step.inertia));
            console.printLine(
                formatText("iteration {}: {} reassignments", printed, step.reassignments));
        }
    };
    const Matrix matrix = input.dataset->matrix.view();
    Run run;
    if (input.model) {
        run = assignRows(matrix, input.model->shown.centroids, input.options, monitor);
        warnIfUnlikeModel(run, *input.model);
    } else {
        run = cluster(matrix, input.options, monitor, input.seeds, printIterations);
        printIterations(run.history);
        if (std::string totals = totalsWarning(*input.dataset, run.last.labels); !totals.empty())
            run.warnings.push_back(std::move(totals));
    }

    console.warn(run.warnings);
    run.warnings.insert(run.warnings.begin(), dataWarnings.begin(), dataWarnings.end());
    return run;
}

} // namespace

ClusterOutcome runCluster(const ClusterRequest& request, Console& console) {
    const auto showProgress = [&](Phase phase, double fraction) {
        console.showProgress(phase, fraction);
    };
    Monitor work(showProgress);
    Monitor writing(showProgress);
    const Interrupts interrupts(work, writing);
    // On a shared machine the limit must hold for projecting and compressing as well.
    std::optional<tbb::global_control> threadLimit;
    if (request.options.threads > 0)
        threadLimit.emplace(tbb::global_control::max_allowed_parallelism, request.options.threads);

    // Waking the GPU can take a second, which reading hides.
    std::future<GpuStatus> awake;
    if (request.options.engine == EngineKind::Auto || request.options.engine == EngineKind::Cuda)
        awake = std::async(std::launch::async, gpuStatus, request.options.device);

    ClusterOutcome outcome;
    Stopwatch stopwatch;
    const Input input = readInput(request, work);
    outcome.readSeconds = stopwatch.seconds();
    outcome.model = request.model;
    outcome.dataset = input.dataset->info;
    outcome.run = std::make_shared<const Run>(clusterAloud(input, console, work));
    if (!request.output.file.empty()) {
        stopwatch.lap();
        const Result result{outcome.dataset, outcome.run, outcome.run->last, input.dataset};
        console.warn(exportResult(request.output, result, writing));
        outcome.writeSeconds = stopwatch.seconds();
        outcome.outputFile = request.output.file;
    }
    console.hideProgress();
    outcome.interrupted = work.isCancelled();
    return outcome;
}

} // namespace lloydscope::cli
