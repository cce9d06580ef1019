#include "app/jobs/FinishedRun.h"

#include "core/export/ModelMatch.h"
#include "core/prepare/LoadDataset.h"
#include "core/run/Cluster.h"

#include <algorithm>

namespace lloydscope {

FinishedRun judgeRun(std::shared_ptr<const Run> run, const Dataset* dataset) {
    const std::string warning = dataset ? totalsWarning(*dataset, run->last.labels) : "";
    if (!warning.empty() && std::ranges::count(run->warnings, warning) == 0) {
        const auto warned = std::make_shared<Run>(*run);
        warned->warnings.push_back(warning);
        run = warned;
    }
    const Snapshot& last = run->last;
    // Not to be cancelled: it is brief, and a cancelled run needs its colours too.
    const Palette palette = Palette::apart(
        {last.centroids.data(), last.k(), int(std::ssize(last.centroids) / last.k())}, Monitor());
    return {.run = std::move(run), .totalsWarning = warning, .palette = palette};
}

Result resultOf(const std::shared_ptr<const OpenData>& data, const FinishedRun& finished,
                Snapshot shown) {
    const bool isSaved = shown.iteration == finished.savedIteration;
    return {.info = data->info,
            .run = finished.run,
            .shown = std::move(shown),
            .dataset = data->dataset,
            .cloud = {data, &data->cloud},
            .details = isSaved ? finished.details : nullptr,
            .open = openRows,
            .names = finished.names};
}

RunWithData labelWithRun(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe,
                         const std::string& runFile, const Options& options, Monitor& monitor) {
    const Result model = readResult(runFile, monitor);
    Dataset dataset = replayDataset(*openRows(source->address, monitor), model.info, recipe.where,
                                    monitor, recipe.within);
    Run run = assignRows(dataset.matrix.view(), model.shown.centroids, options, monitor);
    warnIfUnlikeModel(run, model);
    RunWithData labelled;
    labelled.finished = judgeRun(std::make_shared<const Run>(std::move(run)), &dataset);
    labelled.finished.names = model.names;
    labelled.finished.origin = runFile;
    labelled.data = projectData(std::move(dataset), monitor);
    labelled.data.provenance =
        "Labelled with the preparation and the centroids of " + runFile + ".";
    labelled.data.source = source;
    labelled.data.isReplayed = true;
    return labelled;
}

} // namespace lloydscope
