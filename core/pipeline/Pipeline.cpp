#include "core/pipeline/Pipeline.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/export/Curate.h"
#include "core/export/Records.h"
#include "core/export/Result.h"
#include "core/pipeline/Agreement.h"
#include "core/pipeline/CheckpointFile.h"
#include "core/pipeline/ChosenRows.h"
#include "core/pipeline/GivenCentroids.h"
#include "core/pipeline/MachineShare.h"
#include "core/pipeline/PreparedData.h"
#include "core/pipeline/engines/GpuAccelerator.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/Preview.h"
#include "core/store/AtomicFile.h"
#include "core/store/OwnFiles.h"
#include "core/store/RunFile.h"

#include <algorithm>
#include <utility>

namespace lloydscope {
namespace {

/// Refuses an output that is bound to fail, once all its inputs are known. Only the first rank
/// writes, so the others need not look at the file.
void clearOutput(ExportRequest& output, RowSource& rows, int k, const Context& context) {
    const SourceInfo& source = rows.info();
    if (output.file.empty() || context.ranks.rank() > 0)
        return;
    output.rules.clearance = checkExport(output, source, {}, context.monitor);
    validate(output.curation, k);
    if (output.markers.against >= k) {
        throw Error(formatText("There are {}, counted from 0. Name one of them ⟦option against⟧.",
                               formatCount(k, "cluster")));
    }
    if ((output.format == "keywords" || output.namesByKeywords) && output.text.empty())
        likeliestText(rows);
    if (output.cluster && (*output.cluster < 0 || *output.cluster >= k)) {
        throw Error(formatText("There is no cluster {}: with K = {} they are numbered 0 to {}.",
                               *output.cluster, k, k - 1));
    }
}

/// Tells the warnings that are known before `work`, and then its own. The Run or Sweep that it
/// makes gets both.
template <typename Work>
auto withWarnings(std::vector<std::string> early, const std::vector<std::string>& ofMatching,
                  const Context& context, const Work& work) {
    early.insert(early.end(), ofMatching.begin(), ofMatching.end());
    context.warn(early);
    auto made = work();
    context.warn(made.warnings);
    made.warnings.insert(made.warnings.begin(), early.begin(), early.end());
    return made;
}

/// Where an interrupted run goes if its output holds a finished result: beside that, and perhaps in
/// the place of an earlier interrupted run.
ExportRequest besideFinished(ExportRequest output, const SourceInfo& source,
                             const Context& context) {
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
            checkExport(output, source, {}, context.writing);
            return true;
        } catch (const Error&) {
            return false;
        }
    });
    context.warn({{formatText("The run was interrupted, so {} stays as it is. The last finished "
                              "iteration goes to {}.",
                              file, output.file)}});
    return output;
}

/// Says so before the run if the output needs all rows in memory, and they are not.
void requireHeldRows(const ExportRequest& output, const PreparedData& data) {
    if (data.feed() != nullptr && (output.makesMap || output.format == "map")) {
        throw Error("A map needs all rows in the memory of one process. Write the run without it, "
                    "use fewer rows, or run without MPI and with more memory.");
    }
    if (data.feed() != nullptr &&
        (output.curation.needsValues() || output.format == "duplicates")) {
        throw Error(
            "Duplicates, and samples that are not random, need all rows in the memory of one "
            "process. Use fewer rows, or run without MPI and with more memory.");
    }
}

/// The map is more work on the data, which an interrupt ends while the run is still saved. Null if
/// there is none.
std::shared_ptr<const RunDetails> detailsWithMap(const Dataset& dataset, const std::string& file,
                                                 const Context& context) {
    try {
        const auto map = std::make_shared<const RowMap>(fitMap(dataset, {}, context.monitor));
        if (!map->note.empty())
            context.warn({{"About the map: " + map->note}});
        return std::make_shared<const RunDetails>(RunDetails{{}, {}, {}, map});
    } catch (const Cancelled&) {
        context.warn({{file + " lacks the map, which was interrupted."}});
    } catch (const Error& error) {
        context.warn({{file + " lacks the map. " + error.what()}});
    }
    return nullptr;
}

/// All ranks help, and the first writes. `feed` is that of the run's data, or null.
void writeOutput(ExportRequest output, RunOutcome& outcome, RowFeed* feed,
                 const ClusterNames& names, const Context& context) {
    if (output.file.empty())
        return;
    const Stopwatch stopwatch;
    Result result{.info = outcome.dataset->info,
                  .run = outcome.run,
                  .shown = {},
                  .dataset = outcome.dataset,
                  .open = context.opener(),
                  .names = names};
    const std::size_t rows = outcome.run->last.labels.size();
    result.shown.labels.reserve(rows);
    preferHugePages(result.shown.labels.data(), rows * sizeof(std::int32_t));
    result.shown = outcome.run->last;
    Communicator& ranks = context.ranks;
    if (outcome.interrupted && mayHoldFinishedResult(output.file))
        output = besideFinished(output, result.info.source, context);
    if (std::exchange(output.makesMap, false))
        result.details = detailsWithMap(*outcome.dataset, output.file, context);
    result.sparesSource = ranks.size() > 1 || (feed != nullptr && outcome.interrupted);
    if (ranks.size() > 1) {
        if (formatOf(output, result.info.source).holdsRun) {
            result.cloud = std::make_shared<const PointCloud>(
                projectFeed(*feed, result.info, previewPoints, ranks, context.writing));
        }
        result.details = std::make_shared<const RunDetails>(
            RunDetails{{}, feedDistances(*feed, result.shown, ranks, context.writing), {}});
    }
    output.onRows = [&](std::int64_t count) { outcome.outputRows = count; };
    if (ranks.rank() == 0)
        context.warn(exportResult(output, result, context.writing));
    outcome.writeSeconds = stopwatch.seconds();
    outcome.outputFile = output.file;
}

} // namespace

SourceOpener Context::opener() const {
    return [limit = memoryLimit](const SourceAddress& address, const Monitor& watcher) {
        std::unique_ptr<RowSource> source = openSource(address, watcher);
        limitMemory(*source, limit);
        return source;
    };
}

void Context::warn(std::span<const std::string> warnings) const {
    if (listeners.warning)
        std::ranges::for_each(warnings, listeners.warning);
}

void Context::note(const std::string& sentences) const {
    if (listeners.note)
        listeners.note(sentences);
}

Communicator& Context::alone() {
    static Communicator stateless;
    return stateless;
}

void requireOriented(RowSource& source, const Recipe& recipe) {
    if (recipe.prepare.empty() && hasGenesInRows(source)) {
        throw Error(source.info().title() +
                    " has counts with a gene in each row. To cluster its cells, turn it ⟦option "
                    "feature-axis 0⟧. To cluster the genes, say so ⟦option feature-axis 1⟧.");
    }
}

std::unique_ptr<RowSource> openRequested(const DataRequest& request, const Context& context) {
    std::unique_ptr<RowSource> source = context.opener()(
        findSource(request.source, request.recipe.columns, context.monitor), context.monitor);
    if (request.source.reading.featureAxis.empty())
        requireOriented(*source, request.recipe);
    return source;
}

PreviewOutcome runPreview(const SourceRequest& request, std::int64_t headRows,
                          const Context& context) {
    PreviewOutcome outcome{previewSource(findSource(request, {}, context.monitor), headRows,
                                         context.opener(), context.monitor)};
    outcome.bytesNeeded = memoryNeeded(outcome.overview, outcome.suggestion.recipe);
    outcome.bytesFree = availableMemory();
    context.warn(outcome.overview.source.notes);
    return outcome;
}

RunOutcome runCluster(const ClusterRequest& request, const Context& context) {
    requireSameRequest(request, context.ranks);
    MachineShare machine(request.options, context);
    const Stopwatch stopwatch;
    Monitor& monitor = context.monitor;
    const Recipe& given = request.data.recipe;
    CheckpointFile checkpoints(request, context);

    // Open the inputs, and refuse what is bound to fail.
    std::unique_ptr<RowSource> source = openRequested(request.data, context);
    Options options = underRecipe(request.options, given);
    ExportRequest output = request.output;
    std::optional<GivenCentroids> centroids;
    if (!request.centroids.file.empty()) {
        centroids.emplace(request.centroids, source->info(), monitor);
        options.k = centroids->k(options.k);
        centroids->addInputsTo(output.rules);
    }
    validate(options, source->info().rows, source->info().columns);
    machine.lendGpuForRuns(*source, options);
    options.history &= !output.file.empty() && formatOf(output, source->info()).holdsRun;
    std::vector<std::string> ofMatching;
    const RowChoice within = chooseRows(request.data.rows, *source, output, ofMatching, context);
    clearOutput(output, *source, options.k, context);

    // Prepare the rows and the start.
    Suggestion suggestion = checkpoints.wasMadeWith(given) ? Suggestion{given}
                            : centroids ? centroids->recipeFor(*source, given, monitor)
                                        : suggestRecipe(*source, given, monitor);
    suggestion.recipe.within = within;
    const PreparedData data(std::move(source), suggestion.recipe, nullptr, context,
                            checkpoints.preparation());
    requireHeldRows(output, data);
    const Dataset& dataset = *data.dataset();
    const std::vector<double> seeds =
        centroids ? centroids->seeds(dataset.info, ofMatching) : std::vector<double>();
    centroids.reset();
    const double readSeconds = stopwatch.seconds();
    checkpoints.begin(dataset.info, options, seeds, output.rules);
    requireSameStart(seeds, checkpoints.resumeFrom(), context.ranks);

    // Cluster and write.
    options = machine.fit(options);
    const bool choosesSeeds = seeds.empty() && checkpoints.resumeFrom() == nullptr;
    const auto work = [&] {
        const IterationListener& listener = context.listeners.iteration;
        Run run = data.cluster(options, monitor, seeds, listener,
                               checkpoints.isKept() ? &checkpoints : nullptr);
        if (listener)
            listener(run.history);
        warnOfTotals(run, dataset);
        return run;
    };
    Run run = withWarnings(data.earlyWarnings(options, choosesSeeds), ofMatching, context, work);
    RunOutcome outcome{.dataset = data.dataset(),
                       .run = std::make_shared<const Run>(std::move(run)),
                       .recipeReason = suggestion.reason,
                       .readSeconds = readSeconds,
                       .interrupted = monitor.isCancelled()};
    writeOutput(output, outcome, data.feed(), {}, context);
    if (!outcome.interrupted)
        checkpoints.discard();
    outcome.interrupted = monitor.isCancelled();
    return outcome;
}

RunOutcome runAssign(const AssignRequest& request, const Context& context) {
    requireSameRequest(request, context.ranks);
    MachineShare machine(request.options, context);
    const Stopwatch stopwatch;
    Monitor& monitor = context.monitor;

    ExportRequest output = request.output;
    if (isSameFile(request.model, output.file))
        throw Error(output.file + " is the model. Choose another name for the output.");
    const Result model = openSavedRun({request.model}, output.rules, monitor);
    std::unique_ptr<RowSource> source =
        context.opener()(findSourceLike(model.info.source, request.data.source, monitor), monitor);
    Options sized = request.options;
    sized.k = model.shown.k();
    machine.lendGpuForRuns(*source, sized);
    Recipe recipe = request.data.recipe;
    std::vector<std::string> ofMatching;
    recipe.within = chooseRows(request.data.rows, *source, output, ofMatching, context);
    clearOutput(output, *source, model.shown.k(), context);

    const PreparedData data(std::move(source), recipe, &model.info, context);
    requireHeldRows(output, data);
    const double readSeconds = stopwatch.seconds();
    requireSameStart(model.shown.centroids.toDoubles(), nullptr, context.ranks);

    const Options options = machine.fit(request.options);
    Run run = withWarnings(data.earlyWarnings(options, false), ofMatching, context,
                           [&] { return data.assign(model, options, monitor); });
    RunOutcome outcome{.dataset = data.dataset(),
                       .run = std::make_shared<const Run>(std::move(run)),
                       .model = request.model,
                       .readSeconds = readSeconds,
                       .interrupted = monitor.isCancelled()};
    writeOutput(output, outcome, data.feed(), model.names, context);
    outcome.interrupted = monitor.isCancelled();
    return outcome;
}

SweepOutcome runSweep(const SweepRequest& request, const Context& context) {
    requireSameRequest(request, context.ranks);
    MachineShare machine(request.options, context);
    Stopwatch stopwatch;
    Monitor& monitor = context.monitor;

    std::unique_ptr<RowSource> source = openRequested(request.data, context);
    validate({.k = request.ks.back()}, source->info().rows, source->info().columns);
    // The plans and the warnings are those of the largest run.
    Options options = request.options;
    options.k = request.ks.back();
    machine.lendGpuForRuns(*source, options, int(request.ks.size()));
    ExportRequest noOutput;
    std::vector<std::string> ofMatching;
    const RowChoice within = chooseRows(request.data.rows, *source, noOutput, ofMatching, context);

    Suggestion suggestion = suggestRecipe(*source, request.data.recipe, monitor);
    suggestion.recipe.within = within;
    const PreparedData data(std::move(source), suggestion.recipe, nullptr, context);
    SweepOutcome outcome{data.dataset()->info, suggestion.reason, {}, stopwatch.lap()};

    options = machine.fit(options);
    outcome.sweep = withWarnings(data.earlyWarnings(options, true), ofMatching, context, [&] {
        return data.sweep(request.ks, options, monitor, context.listeners.sweep);
    });
    outcome.sweepSeconds = stopwatch.seconds();
    return outcome;
}

ExportOutcome runExport(const ExportRunRequest& request, const Context& context) {
    ExportRequest output = request.output;
    if (isSameFile(request.run.file, output.file))
        throw Error(output.file + " is the run that is exported. Choose another name.");
    Result result = openSavedRun(request.run, output.rules, context.monitor);
    // Without an opener, an export says that an example exists only in the window.
    if (!result.info.source.file.empty()) {
        result.open = [open = context.opener()](const SourceAddress& address,
                                                const Monitor& monitor) {
            std::unique_ptr<RowSource> source = open(address, monitor);
            source->accelerator = acceleratorFor({});
            return source;
        };
    }
    ExportOutcome outcome{output.file, formatOf(output, result.info.source).name};
    output.onRows = [&](std::int64_t rows) { outcome.rows = rows; };
    outcome.warnings = readOwnAnnotation(result, request.run.file, context.monitor);
    std::ranges::move(exportResult(output, result, context.monitor),
                      std::back_inserter(outcome.warnings));
    context.warn(outcome.warnings);
    return outcome;
}

} // namespace lloydscope
