#include "app/cli/Input.h"

#include "app/cli/ChooseDataset.h"
#include "app/cli/ChosenRows.h"
#include "app/cli/GivenCentroids.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/io/AtomicFile.h"
#include "core/prepare/LoadDataset.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope::cli {
namespace {

void checkOutput(const ExportRequest& output, const SourceInfo& source, int k) {
    if (output.file.empty())
        return;
    checkExport(output, source);
    if (output.cluster && (*output.cluster < 0 || *output.cluster >= k)) {
        throw Error(formatText("There is no cluster {}: with K = {} they are numbered 0 to {}.",
                               *output.cluster, k, k - 1));
    }
}

Input readForClustering(const ClusterRequest& request, Monitor& monitor) {
    const std::unique_ptr<RowSource> source = openRequested(request.source, monitor);
    Input input;
    input.options = request.options;
    input.options.spherical = request.recipe.isCosine();
    std::optional<GivenCentroids> centroids;
    if (!request.centroids.empty()) {
        centroids.emplace(request.centroids, source->info(), monitor);
        if (request.hasK && centroids->k() != input.options.k) {
            throw Error(formatText("-k is {}, but the centroids {} have {}. Leave -k out.",
                                   input.options.k, centroids->name(),
                                   formatCount(centroids->k(), "row")));
        }
        input.options.k = centroids->k();
        // A run that goes on from a run file may replace it.
        if (!request.output.file.empty() && centroids->address().dataset != "/centroids")
            checkWritable(request.output.file, centroids->address());
    }
    validate(input.options, source->info().rows, source->info().columns);
    checkOutput(request.output, source->info(), input.options.k);
    input.options.history &=
        !request.output.file.empty() && formatOf(request.output, source->info()).name == "run";

    Recipe recipe = request.recipe;
    recipe.within = chosenRows(request.source, source->info(), request.output.file, monitor);
    input.dataset = std::make_shared<const Dataset>(loadDataset(*source, recipe, monitor));
    if (centroids)
        input.seeds = centroids->seeds(input.dataset->info);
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
        std::ranges::any_of(readCatalogue(request.files.front(), monitor).entries,
                            isModelDataset)) {
        for (const std::string& member : model.members)
            request.datasets.push_back(std::filesystem::path(model.dataset) / member);
        if (model.members.empty())
            request.datasets = {model.dataset};
    }
    if (request.featureAxis.empty() && request.datasets == std::vector{model.dataset})
        request.featureAxis = model.featureAxis;
    return openRequested(request, monitor);
}

Input readForAssigning(const ClusterRequest& request, Monitor& monitor) {
    if (std::error_code absent;
        std::filesystem::equivalent(request.model, request.output.file, absent))
        throw Error(request.output.file + " is the model. Choose another name for the output.");
    Result model = readResult(request.model, monitor);
    const std::unique_ptr<RowSource> source = openLike(model.info.source, request.source, monitor);
    checkOutput(request.output, source->info(), model.shown.k());
    if (!request.output.file.empty())
        checkWritable(request.output.file, model.info.source);
    const RowChoice within =
        chosenRows(request.source, source->info(), request.output.file, monitor);
    auto dataset = std::make_shared<const Dataset>(
        replayDataset(*source, model.info, request.recipe.where, monitor, within));
    return {std::move(dataset), request.options, {}, std::move(model)};
}

} // namespace

Input readInput(const ClusterRequest& request, Monitor& monitor) {
    return request.model.empty() ? readForClustering(request, monitor)
                                 : readForAssigning(request, monitor);
}

} // namespace lloydscope::cli
