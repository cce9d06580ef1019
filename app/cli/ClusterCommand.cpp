#include "app/cli/ClusterCommand.h"

#include "app/cli/ChooseDataset.h"
#include "app/cli/GivenCentroids.h"
#include "app/cli/Interrupts.h"
#include "core/data/Error.h"
#include "core/data/Text.h"
#include "core/prepare/LoadDataset.h"
#include "core/run/Cluster.h"

#include <tbb/global_control.h>

#include <format>
#include <future>

namespace lloydscope::cli {
namespace {

struct Input {
    std::shared_ptr<const Dataset> dataset;
    Options options;
    std::vector<float> seeds;
};

void requireCluster(const ExportRequest& output, int k) {
    if (output.cluster && (*output.cluster < 0 || *output.cluster >= k)) {
        throw Error(std::format("There is no cluster {}: with K = {} they are numbered 0 to {}.",
                                *output.cluster, k, k - 1));
    }
}

/// Refuses what it can before the long read.
Input readInput(const ClusterRequest& request, Monitor& monitor) {
    const std::unique_ptr<RowSource> source = openRequested(request.source, monitor);
    Input input;
    input.options = request.options;
    if (!request.output.file.empty())
        checkExport(request.output, source->info());
    input.options.history &=
        !request.output.file.empty() && formatOf(request.output, source->info()).name == "run";

    std::optional<GivenCentroids> centroids;
    if (!request.centroids.empty()) {
        centroids.emplace(request.centroids, source->info(), monitor);
        if (request.hasK && centroids->k() != input.options.k) {
            throw Error(std::format("-k is {}, but the centroids {} have {}. Leave -k out.",
                                    input.options.k, centroids->name(),
                                    formatCount(centroids->k(), "row")));
        }
        input.options.k = centroids->k();
    }
    validate(input.options, source->info().rows, source->info().columns);
    requireCluster(request.output, input.options.k);

    input.dataset = std::make_shared<const Dataset>(loadDataset(*source, request.recipe, monitor));
    if (centroids)
        input.seeds = centroids->seeds(input.dataset->info);
    return input;
}

Run clusterAloud(const Input& input, Console& console, Monitor& monitor) {
    // Said now, since they may be why the run is refused or not worth waiting for.
    const std::vector<std::string>& dataWarnings = input.dataset->info.warnings;
    console.warn(dataWarnings);

    int printed = 0;
    const auto printIterations = [&](const History& history) {
        while (printed < history.iterations()) {
            ++printed;
            console.printLine(std::format("iteration {}: {} reassignments", printed,
                                          history.step(printed).reassignments));
        }
    };
    Run run =
        cluster(input.dataset->matrix.view(), input.options, monitor, input.seeds, printIterations);
    printIterations(run.history);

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
