// The requests that end in neighbours or a map, and not in a run.
#include "core/base/Text.h"
#include "core/export/NeighbourFile.h"
#include "core/pipeline/ChosenRows.h"
#include "core/pipeline/MachineShare.h"
#include "core/pipeline/Pipeline.h"
#include "core/pipeline/PreparedData.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/Preview.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// The stages that both requests share.
class GraphJob {
public:
    /// `endings` are those that the output may have.
    GraphJob(const DataRequest& request, const Options& options, ExportRequest wanted,
             const std::vector<std::string>& endings, const Context& context)
        : output(std::move(wanted)),
          m_recipe(request.recipe),
          m_context(context),
          m_machine(options, context) {
        if (std::ranges::count(endings, extensionOf(output.file)) == 0 && !isStream(output.file)) {
            throw Error(formatText("Cannot write {}. End its name in {} or {}.", output.file,
                                   endings[0], endings[1]));
        }
        source = openRequested(request, context);
        m_machine.lendGpu(*source, options, source->info().rows > 100'000);
        m_within = chooseRows(request.rows, *source, output, m_outcome.warnings, context);
        output.rules.inputs.push_back(source->info());
    }

    /// Refuses an output that is bound to fail, and then reads the rows.
    std::shared_ptr<const Dataset> prepare() {
        Monitor& monitor = m_context.monitor;
        output.rules.clearance = checkWritable({output.file, output.rules}, monitor);
        Suggestion suggestion = suggestRecipe(*source, m_recipe, monitor);
        suggestion.recipe.within = m_within;
        const auto dataset = std::make_shared<const Dataset>(
            prepareInMemory(*source, suggestion.recipe, nullptr, {}, monitor));
        m_outcome.dataset = dataset->info;
        m_outcome.recipeReason = suggestion.reason;
        m_context.warn(m_outcome.warnings);
        warn(dataset->info.warnings);
        return dataset;
    }

    void warn(const std::vector<std::string>& warnings) {
        m_context.warn(warnings);
        std::ranges::copy(warnings, std::back_inserter(m_outcome.warnings));
    }

    /// Times the two stages that are left.
    GraphOutcome finish(const std::function<void(GraphOutcome&)>& compute,
                        const std::function<void(const GraphOutcome&)>& write) {
        m_machine.waitForGpu();
        m_outcome.readSeconds = m_stopwatch.lap();
        compute(m_outcome);
        m_outcome.computeSeconds = m_stopwatch.lap();
        write(m_outcome);
        m_outcome.writeSeconds = m_stopwatch.lap();
        m_outcome.outputFile = output.file;
        return std::move(m_outcome);
    }

    ExportRequest output;
    std::unique_ptr<RowSource> source;

private:
    Recipe m_recipe;
    const Context& m_context;
    MachineShare m_machine;
    Stopwatch m_stopwatch;
    RowChoice m_within;
    GraphOutcome m_outcome;
};

} // namespace

GraphOutcome runNeighbours(const NeighboursRequest& request, const Context& context) {
    Monitor& monitor = context.monitor;
    GraphJob job(request.data, request.options, request.output, {".h5", ".hdf5", ".hdf"}, context);
    std::unique_ptr<RowSource> others;
    if (const SourceAddress& named = request.queries; !named.file.empty()) {
        const SourceRequest wanted{{named.file},
                                   std::vector(named.dataset.empty() ? 0 : 1, named.dataset)};
        others = context.opener()(findSourceLike(job.source->info(), wanted, monitor), monitor);
        job.output.rules.inputs.push_back(others->info());
        others->accelerator = job.source->accelerator;
    }
    validateNeighbourCount(request.count, std::min(job.source->info().rows, Neighbours::mostRows),
                           others != nullptr);

    const std::shared_ptr<const Dataset> rows = job.prepare();
    std::shared_ptr<const Dataset> queries = rows;
    if (others) {
        queries = std::make_shared<const Dataset>(
            prepareInMemory(*others, {}, &rows->info, context.opener(), monitor));
        job.warn(queries->info.warnings);
    }
    Neighbours found;
    return job.finish(
        [&](GraphOutcome& outcome) {
            const Matrix asked = queries->matrix;
            found = findNeighbours(rows->matrix, others ? &asked : nullptr, request.count,
                                   request.options, monitor, rows->accelerator.get());
            outcome.neighbours = request.count;
            outcome.queries = asked.rows;
        },
        [&](const GraphOutcome&) {
            writeNeighbourFile({job.output.file, job.output.rules}, found, rows->info,
                               queries->info, monitor);
        });
}

GraphOutcome runMap(const MapRequest& request, const Context& context) {
    validate(request.map);
    GraphJob job(request.data, request.options, request.output, {".npy", ".csv", ".tsv"}, context);
    job.output.format = "map";
    const std::shared_ptr<const Dataset> rows = job.prepare();
    return job.finish(
        [&](GraphOutcome& outcome) {
            outcome.map =
                std::make_shared<const RowMap>(fitMap(*rows, request.map, context.monitor));
            outcome.neighbours = request.map.neighbours;
            outcome.queries = rows->info.rows();
        },
        [&](const GraphOutcome& outcome) {
            const Result result{
                .info = rows->info,
                .run = nullptr,
                .shown = {},
                .dataset = rows,
                .details = std::make_shared<const RunDetails>(RunDetails{{}, {}, {}, outcome.map}),
                .open = context.opener()};
            job.warn(exportResult(job.output, result, context.monitor));
        });
}

} // namespace lloydscope
