#include "app/cli/ClusterCommand.h"

#include "app/cli/ChooseDataset.h"
#include "app/cli/GivenCentroids.h"
#include "app/cli/Interrupts.h"
#include "core/analysis/ProjectRows.h"
#include "core/data/Error.h"
#include "core/data/Text.h"
#include "core/io/AtomicFile.h"
#include "core/io/CsvExport.h"
#include "core/io/RunFile.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "core/run/Cluster.h"

#include <tbb/global_control.h>

#include <format>

namespace lloydscope::cli {
namespace {

using Output = ClusterRequest::Output;

struct Input {
    Dataset dataset;
    Options options;
    std::vector<float> seeds;
};

/// Refuses what it can before the long read.
Input readInput(const ClusterRequest& request, Monitor& monitor) {
    const std::string path = request.dataset.empty()
                                 ? chooseDataset(readCatalogue(request.file, monitor), "--dataset ")
                                 : request.dataset;
    const std::unique_ptr<RowSource> source = openSource(request.file, path, monitor);
    Input input;
    input.options = request.options;
    input.options.history &= request.output == Output::RunFile;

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

    input.dataset = loadDataset(*source, monitor);
    if (centroids)
        input.seeds = centroids->seeds(input.dataset.info);
    return input;
}

Run clusterAloud(const Input& input, Console& console, Monitor& monitor) {
    // Said now, since it may be why the run is refused or not worth waiting for.
    const std::string leftOut = rowsLeftOutWarning(input.dataset.info);
    if (!leftOut.empty())
        console.printLine("warning: " + leftOut);

    int printed = 0;
    const auto printIterations = [&](const History& history) {
        while (printed < history.iterations()) {
            ++printed;
            console.printLine(std::format("iteration {}: {} reassignments", printed,
                                          history.step(printed).reassignments));
        }
    };
    Run run =
        cluster(input.dataset.matrix.view(), input.options, monitor, input.seeds, printIterations);
    printIterations(run.history);

    for (const std::string& warning : run.warnings)
        console.printLine("warning: " + warning);
    if (!leftOut.empty())
        run.warnings.insert(run.warnings.begin(), leftOut);
    return run;
}

void writeOutput(const ClusterRequest& request, const Dataset& dataset, const Run& run,
                 Monitor& monitor) {
    if (request.output == Output::LabelsCsv) {
        writeLabelsCsv(request.outputFile, dataset.info, run.last, monitor);
    } else {
        const PointCloud preview = projectRows(
            dataset.matrix.view(), fitProjection(dataset, monitor), previewPoints, monitor);
        writeRunFile(request.outputFile, dataset.info, run, run.last, preview, monitor);
    }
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
    if (request.output != Output::None)
        checkWritable(request.outputFile, request.file);

    ClusterOutcome outcome;
    Stopwatch stopwatch;
    Input input = readInput(request, work);
    outcome.readSeconds = stopwatch.seconds();
    outcome.run = clusterAloud(input, console, work);
    if (request.output != Output::None) {
        stopwatch.lap();
        writeOutput(request, input.dataset, outcome.run, writing);
        outcome.writeSeconds = stopwatch.seconds();
        outcome.outputFile = request.outputFile;
    }
    console.hideProgress();
    outcome.dataset = std::move(input.dataset.info);
    outcome.interrupted = work.isCancelled();
    return outcome;
}

} // namespace lloydscope::cli
