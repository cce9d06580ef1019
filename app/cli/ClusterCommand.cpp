#include "app/cli/ClusterCommand.h"

#include "app/cli/Agreement.h"
#include "app/cli/CheckpointFile.h"
#include "app/cli/Input.h"
#include "app/cli/WorkScope.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/export/FedDetails.h"
#include "core/export/ModelMatch.h"
#include "core/io/AtomicFile.h"
#include "core/io/OwnFiles.h"
#include "core/io/runfile/RunFile.h"
#include "core/prepare/LoadDataset.h"
#include "core/run/Cluster.h"

#include <future>

namespace lloydscope::cli {
namespace {

Run clusterAloud(const Input& input, const Options& options, Checkpoints* checkpoints,
                 Console& console, Monitor& monitor) {
    const Dataset& dataset = *input.rows.dataset();
    const Workload workload = input.rows.workload();
    const Run* earlier = checkpoints != nullptr ? checkpoints->resumeFrom() : nullptr;

    const bool choosesSeeds = !input.model && input.seeds.empty() && earlier == nullptr;
    std::vector<std::string> early = input.rows.earlyWarnings(options, choosesSeeds);
    early.insert(early.end(), input.warnings.begin(), input.warnings.end());
    console.warn(early);

    int printed = earlier != nullptr ? earlier->iterations() : 0;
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
    Run run;
    if (input.model) {
        run = assignRows(workload, input.model->shown.centroids, options, monitor);
        warnIfUnlikeModel(run, *input.model);
    } else {
        run = cluster(workload, options, monitor, input.seeds, printIterations, checkpoints);
        printIterations(run.history);
        if (std::string totals = totalsWarning(dataset, run.last.labels); !totals.empty())
            run.warnings.push_back(std::move(totals));
    }

    console.warn(run.warnings);
    run.warnings.insert(run.warnings.begin(), early.begin(), early.end());
    return run;
}

/// Where an interrupted run goes if its output holds a finished result: beside that, and perhaps in
/// the place of an earlier interrupted run.
ExportRequest besideFinished(ExportRequest output, const SourceInfo& source,
                             const Monitor& monitor) {
    const std::string file = output.file;
    output.rules.force = false;
    output.rules.clearance.reset();
    output.file = nameBeside(file, "interrupted", [&](const std::string& name) {
        if (!stampOf(name))
            return true;
        if (mayHoldFinishedResult(name))
            return false;
        try {
            output.file = name;
            checkExport(output, source, {}, monitor);
            return true;
        } catch (const Error&) {
            return false;
        }
    });
    return output;
}

/// Returns the export's warnings. Of a team, all help and the first writes.
std::vector<std::string> write(const ClusterRequest& request, const ExportRequest& output,
                               const ClusterOutcome& outcome, const Input& input,
                               Processes& processes, Monitor& monitor) {
    const InputRows& rows = input.rows;
    Result result{outcome.dataset, outcome.run, outcome.run->last, rows.dataset()};
    if (input.model)
        result.names = input.model->names;
    result.open = openerWithin(request.memoryLimit);
    RowFeed* feed = rows.workload().feed;
    result.sparesSource = processes.size() > 1 || (feed != nullptr && outcome.interrupted);
    if (processes.size() > 1) {
        const std::string& format = formatOf(output, result.info.source).name;
        if (format == "run") {
            result.cloud = std::make_shared<const PointCloud>(
                projectFeed(*feed, result.info, previewPoints, processes, monitor));
        }
        result.details = std::make_shared<const RunDetails>(
            RunDetails{{}, feedDistances(*feed, result.shown, processes, monitor), {}});
    }
    return processes.member() == 0 ? exportResult(output, result, monitor)
                                   : std::vector<std::string>();
}

} // namespace

ClusterOutcome runCluster(const ClusterRequest& request, Processes& processes, Console& console) {
    const auto showProgress = [&](Phase phase, double fraction) {
        console.showProgress(phase, fraction);
    };
    Monitor work(showProgress);
    Monitor writing(showProgress);
    const WorkScope scope(request.options, processes, work, writing);

    // Waking the GPU can take a second, which reading hides.
    std::future<GpuStatus> awake;
    if (processes.size() == 1 &&
        (request.options.engine == EngineKind::Auto || request.options.engine == EngineKind::Cuda))
        awake = std::async(std::launch::async, gpuStatus, request.options.devices.front());

    ClusterOutcome outcome;
    Stopwatch stopwatch;
    const Input input = readInput(request, processes, work);
    outcome.readSeconds = stopwatch.seconds();
    outcome.model = request.model;
    outcome.recipeReason = input.recipeReason;
    outcome.dataset = input.rows.dataset()->info;

    ExportRequest output = input.output;
    const bool hasOutput = !output.file.empty();
    const bool hasCheckpoints =
        hasOutput && request.model.empty() && processes.firstOf(int(isStream(output.file))) == 0;
    CheckpointFile checkpoints(request, output.rules, outcome.dataset, processes, console);
    if (request.resume)
        checkpoints.resume(input.options, input.seeds, work);
    else if (hasCheckpoints)
        checkpoints.takeOver(work);
    requireSameStart(input.model ? input.model->shown.centroids : input.seeds,
                     checkpoints.resumeFrom(), processes);
    const Options options = input.rows.fitted(input.options, request.hasDevice);
    outcome.run = std::make_shared<const Run>(
        clusterAloud(input, options, hasCheckpoints ? &checkpoints : nullptr, console, work));
    outcome.interrupted = work.isCancelled();
    if (hasOutput) {
        stopwatch.lap();
        if (outcome.interrupted && mayHoldFinishedResult(output.file)) {
            output = besideFinished(output, outcome.dataset.source, writing);
            console.warn({{formatText("The run was interrupted, so {} stays as it is. The last "
                                      "finished iteration goes to {}.",
                                      request.output.file, output.file)}});
        }
        console.warn(write(request, output, outcome, input, processes, writing));
        outcome.writeSeconds = stopwatch.seconds();
        outcome.outputFile = output.file;
        if (hasCheckpoints && !outcome.interrupted)
            checkpoints.discard();
    }
    console.hideProgress();
    outcome.interrupted = work.isCancelled();
    return outcome;
}

} // namespace lloydscope::cli
