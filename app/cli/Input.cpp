#include "app/cli/Input.h"

#include "app/cli/CheckpointFile.h"
#include "app/cli/ChooseDataset.h"
#include "app/cli/ChosenRows.h"
#include "app/cli/GivenCentroids.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/prepare/ColumnChoice.h"
#include "core/prepare/ScanDataset.h"
#include "core/prepare/SuggestRecipe.h"
#include "core/run/RecipeOptions.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope::cli {
namespace {

/// Only the first of a team writes, so the others need not look at the file.
void clearOutput(ExportRequest& output, const SourceInfo& source, int k, const Team& team,
                 const Monitor& monitor) {
    if (output.file.empty() || team.member() > 0)
        return;
    output.rules.clearance = checkExport(output, source, {}, monitor);
    if (output.cluster && (*output.cluster < 0 || *output.cluster >= k)) {
        throw Error(formatText("There is no cluster {}: with K = {} they are numbered 0 to {}.",
                               *output.cluster, k, k - 1));
    }
}

/// A run that goes on from a run file may replace that, but not what it was made from.
void addCentroidInputs(const GivenCentroids& centroids, WriteRules& rules) {
    if (const std::optional<DatasetInfo>& run = centroids.run()) {
        rules.inputs.push_back(run->source);
        rules.earlierFiles.push_back(centroids.address().file);
    } else {
        rules.inputs.push_back(centroids.address());
    }
}

/// Given centroids are in the units of the data as it is, or of their run's steps. They also say
/// whether identifiers are clustered.
Recipe recipeFor(const GivenCentroids& centroids, Recipe given, const SourceInfo& source) {
    const std::optional<DatasetInfo>& run = centroids.run();
    if (given.prepare.empty())
        given.prepare = run && !run->recipe.prepare.empty() ? run->recipe.prepare : "none";
    const std::int64_t width = run ? std::ssize(run->preparation.columns) : centroids.columns();
    return width == std::ssize(chosenColumns(given, source)) ? spelledOut(given, source, nullptr)
                                                             : given;
}

Suggestion recipeOf(const ClusterRequest& request, const std::optional<GivenCentroids>& centroids,
                    RowSource& source, Monitor& monitor) {
    if (resumesAsGiven(request, monitor))
        return {request.recipe};
    limitMemory(source, request.memoryLimit);
    if (!centroids)
        return suggestRecipe(source, request.recipe, monitor);
    if (request.recipe.prepare.empty() && centroids->areStandardized() &&
        !suggestRecipe(source, request.recipe, monitor).recipe.prepare.empty()) {
        throw Error("The centroids " + centroids->name() +
                    " are of standardized columns. Add the steps of their run, such as --prepare "
                    "standardize, or give its run file in their place.");
    }
    Suggestion suggestion =
        suggestRecipe(source, recipeFor(*centroids, request.recipe, source.info()), monitor);
    if (suggestion.reason.empty())
        suggestion.recipe.columns = request.recipe.columns;
    return suggestion;
}

Input readForClustering(const ClusterRequest& request, Processes& processes, Monitor& monitor) {
    if (processes.member() == 0)
        refuseToStartOver(request);
    ExportRequest output = request.output;
    std::unique_ptr<RowSource> source =
        openRequested(request.source, monitor, request.recipe.columns);
    Options options = underRecipe(request.options, request.recipe);
    std::optional<GivenCentroids> centroids;
    if (!request.centroids.empty()) {
        centroids.emplace(request.centroids, source->info(), monitor);
        if (request.hasK && centroids->k() != options.k) {
            throw Error(formatText("-k is {}, but the centroids {} have {}. Leave -k out.",
                                   options.k, centroids->name(),
                                   formatCount(centroids->k(), "row")));
        }
        options.k = centroids->k();
        if (!output.file.empty())
            addCentroidInputs(*centroids, output.rules);
    }
    validate(options, source->info().rows, source->info().columns);
    options.history &=
        !request.output.file.empty() && formatOf(request.output, source->info()).name == "run";

    std::vector<std::string> warnings;
    const RowChoice within = chosenRows(request.source, *source, output,
                                        openerWithin(request.memoryLimit), warnings, monitor);
    clearOutput(output, source->info(), options.k, processes, monitor);
    Suggestion suggestion = recipeOf(request, centroids, *source, monitor);
    suggestion.recipe.within = within;
    Input input{
        {std::move(source), suggestion.recipe, nullptr, request.memoryLimit, processes, monitor},
        options,
        {},
        {},
        std::move(output),
        std::move(warnings),
        suggestion.reason};
    if (centroids)
        input.seeds = centroids->seeds(input.rows.dataset()->info, input.warnings);
    return input;
}

/// A file that has the model's dataset is read as the model's source was, unless told otherwise.
std::unique_ptr<RowSource> openLike(const SourceInfo& model, SourceRequest request,
                                    Monitor& monitor) {
    const auto isModelDataset = [&](const CatalogueEntry& entry) {
        // "/" is a whole CSV or .npy file, and also any HDF5 file's root group.
        return entry.path == model.dataset &&
               (!model.members.empty() ||
                (entry.isMatrix() && (entry.path != "/" || entry.layout == model.layout)));
    };
    if (request.datasets.empty() &&
        std::ranges::any_of(
            readCatalogue(request.files.front(), monitor, {}, request.reading).entries,
            isModelDataset)) {
        for (const std::string& member : model.members)
            request.datasets.push_back(std::filesystem::path(model.dataset) / member);
        if (model.members.empty())
            request.datasets = {model.dataset};
    }
    // A wrong encoding or sparse format would go unnoticed, and a missing one is asked for.
    if (request.datasets == std::vector{model.dataset}) {
        const ReadOptions layout{.featureAxis = model.reading.featureAxis,
                                 .header = model.reading.header};
        request.reading = layout.with(request.reading);
    }
    return openRequested(request, monitor);
}

Input readForAssigning(const ClusterRequest& request, Processes& processes, Monitor& monitor) {
    if (std::error_code absent;
        std::filesystem::equivalent(request.model, request.output.file, absent))
        throw Error(request.output.file + " is the model. Choose another name for the output.");
    Result model = readResult(request.model, monitor);
    std::unique_ptr<RowSource> source = openLike(model.info.source, request.source, monitor);
    ExportRequest output = request.output;
    output.rules.inputs = {{request.model, "/"}, model.info.source};
    Recipe recipe = request.recipe;
    std::vector<std::string> warnings;
    recipe.within = chosenRows(request.source, *source, output, openerWithin(request.memoryLimit),
                               warnings, monitor);
    clearOutput(output, source->info(), model.shown.k(), processes, monitor);
    InputRows rows(std::move(source), recipe, &model.info, request.memoryLimit, processes, monitor);
    return {std::move(rows),  request.options,   {},
            std::move(model), std::move(output), std::move(warnings)};
}

} // namespace

Input readInput(const ClusterRequest& request, Processes& processes, Monitor& monitor) {
    return request.model.empty() ? readForClustering(request, processes, monitor)
                                 : readForAssigning(request, processes, monitor);
}

} // namespace lloydscope::cli
