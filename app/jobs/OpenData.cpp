#include "app/jobs/OpenData.h"

#include "app/jobs/Examples.h"
#include "core/data/Error.h"
#include "core/export/ModelMatch.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "core/run/Cluster.h"

#include <algorithm>

namespace lloydscope {
namespace {

constexpr std::int64_t previewRows = 200;
constexpr double mostValuesOfASmallSource = 1e7;

OpenData project(Dataset dataset, const Projection& projection, Monitor& monitor) {
    OpenData data;
    data.info = dataset.info;
    data.cloud.projection = projection;
    data.dataset = std::make_shared<const Dataset>(std::move(dataset));
    data.placement =
        std::make_shared<const Placement>(placeRows(data.dataset, projection, monitor));
    return data;
}

OpenData project(Dataset dataset, Monitor& monitor) {
    const Projection projection = fitProjection(dataset, monitor);
    return project(std::move(dataset), projection, monitor);
}

ReopenedRun withSource(const Result& saved, Monitor& monitor) {
    const SourceInfo& source = saved.info.source;
    const bool isExample = source.file.empty();
    ReopenedRun reopened;
    reopened.data = project(reloadDataset(saved, monitor), saved.cloud->projection, monitor);
    reopened.data.provenance = "Drawn from the " +
                               (isExample ? "example " + source.dataset : "source " + source.file) +
                               ", which is unchanged since the run.";
    reopened.source = std::make_shared<const SourcePreview>(previewSource(source, monitor));
    reopened.catalogue = isExample ? exampleCatalogue() : readCatalogue(source.file, monitor);
    return reopened;
}

ReopenedRun withoutSource(const Result& saved, const std::string& reason) {
    const SourceInfo& source = saved.info.source;
    CatalogueEntry entry;
    entry.path = source.dataset;
    entry.kind = CatalogueEntry::Kind::Dataset;
    entry.shape = {source.rows, source.columns};
    entry.problem = "is at hand only as a preview";
    ReopenedRun reopened;
    reopened.catalogue.file = source.file;
    reopened.catalogue.entries = {entry};
    reopened.data = {saved.info,
                     std::make_shared<const Placement>(placeCloud(saved.cloud, Monitor())),
                     *saved.cloud, nullptr, "Drawn from the run file's preview. " + reason};
    return reopened;
}

} // namespace

std::unique_ptr<RowSource> openRows(const SourceAddress& address, const Monitor& monitor) {
    return address.file.empty() ? openExample(address.dataset) : openSource(address, monitor);
}

SourcePreview previewSource(const SourceAddress& address, Monitor& monitor) {
    const auto rows = openRows(address, monitor);
    SourcePreview source;
    source.address = address;
    source.overview = takeOverview(*rows, previewRows, monitor);
    if (!address.file.empty())
        source.suggestion = suggestRecipe(source.overview);
    source.isSmall = double(rows->info().rows) * rows->info().columns <= mostValuesOfASmallSource;
    return source;
}

OpenData readData(const SourceAddress& address, const Recipe& recipe, Monitor& monitor) {
    Dataset dataset = loadDataset(*openRows(address, monitor), recipe, monitor);
    return project(std::move(dataset), monitor);
}

FinishedRun judgeRun(Run run, const Dataset* dataset) {
    const std::string warning = dataset ? totalsWarning(*dataset, run.last.labels) : "";
    if (!warning.empty() && std::ranges::count(run.warnings, warning) == 0)
        run.warnings.push_back(warning);
    const int k = run.last.k();
    // Not to be cancelled: it is brief, and a cancelled run needs its colours too.
    const Palette palette = Palette::apart(
        {run.last.centroids.data(), k, int(std::ssize(run.last.centroids) / k)}, Monitor());
    return {.run = std::make_shared<const Run>(std::move(run)),
            .totalsWarning = warning,
            .palette = palette};
}

ReopenedRun reopenRun(const std::string& file, Monitor& monitor) {
    Result saved = readResult(file, monitor);
    saved.open = openRows;
    ReopenedRun reopened;
    try {
        reopened = withSource(saved, monitor);
    } catch (const Error& error) {
        reopened = withoutSource(saved, error.what());
    } catch (const Cancelled&) {
        reopened = withoutSource(saved, "Reading the source was cancelled.");
    }
    reopened.finished = judgeRun(*saved.run, reopened.data.dataset.get());
    reopened.finished.names = saved.names;
    reopened.finished.details = saved.details;
    reopened.finished.savedIteration = saved.shown.iteration;
    return reopened;
}

RunWithData labelWithRun(const SourceAddress& address, const std::string& where,
                         const std::string& runFile, const Options& options, Monitor& monitor) {
    const Result model = readResult(runFile, monitor);
    Dataset dataset = replayDataset(*openRows(address, monitor), model.info, where, monitor);
    Run run = assignRows(dataset.matrix.view(), model.shown.centroids, options, monitor);
    warnIfUnlikeModel(run, model);
    RunWithData labelled;
    labelled.finished = judgeRun(std::move(run), &dataset);
    labelled.finished.names = model.names;
    labelled.data = project(std::move(dataset), monitor);
    labelled.data.provenance =
        "Labelled with the preparation and the centroids of " + runFile + ".";
    return labelled;
}

} // namespace lloydscope
