#include "app/jobs/OpenData.h"

#include "app/jobs/Examples.h"
#include "core/analysis/ProjectRows.h"
#include "core/export/ModelMatch.h"
#include "core/io/runfile/RunFile.h"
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
    data.origin = std::make_shared<const DatasetOrigin>(data.dataset, openRows);
    data.placement =
        std::make_shared<const Placement>(placeRows(data.dataset, projection, monitor));
    return data;
}

OpenData project(Dataset dataset, Monitor& monitor) {
    const Projection projection = fitProjection(dataset, monitor);
    return project(std::move(dataset), projection, monitor);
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

OpenData readData(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe,
                  Monitor& monitor) {
    OpenData data =
        project(loadDataset(*openRows(source->address, monitor), recipe, monitor), monitor);
    data.source = source;
    return data;
}

std::shared_ptr<const PointCloud> previewOf(const OpenData& data, Monitor& monitor) {
    return std::make_shared<const PointCloud>(
        data.dataset ? projectRows(data.dataset->matrix.view(), data.cloud.projection,
                                   previewPoints, monitor)
                     : data.cloud);
}

OpenData shelve(const OpenData& data, Monitor& monitor) {
    OpenData shelved = shelve(data.info, previewOf(data, monitor));
    shelved.source = data.source;
    shelved.isReplayed = data.isReplayed;
    return shelved;
}

OpenData shelve(DatasetInfo info, const std::shared_ptr<const PointCloud>& preview) {
    return {.info = std::move(info),
            .placement = nullptr,
            .cloud = *preview,
            .dataset = nullptr,
            .provenance = {},
            .isShelved = true};
}

OpenData unshelve(const OpenData& shelved, Monitor& monitor) {
    const SourceInfo& source = shelved.info.source;
    Dataset dataset =
        reloadDataset({.info = shelved.info, .run = {}, .shown = {}, .open = openRows}, monitor);
    // A run file that was written without its source may have no preview.
    const Projection& saved = shelved.cloud.projection;
    OpenData data = saved.dimensions > 0 ? project(std::move(dataset), saved, monitor)
                                         : project(std::move(dataset), monitor);
    data.isReplayed = shelved.isReplayed;
    data.source = shelved.source;
    if (!data.source) {
        data.source = std::make_shared<const SourcePreview>(previewSource(source, monitor));
        data.provenance =
            "Drawn from the " +
            (source.file.empty() ? "example " + source.dataset : "source " + source.file) +
            ", which is unchanged since the run.";
    }
    return data;
}

OpenData withoutSource(const OpenData& shelved, const std::string& fault) {
    OpenData data = shelved;
    data.placement = std::make_shared<const Placement>(
        placeCloud(std::make_shared<const PointCloud>(data.cloud), Monitor()));
    data.provenance = "Drawn from the run's preview. " + fault;
    data.source.reset();
    data.sourceFault = fault;
    data.isShelved = false;
    return data;
}

Catalogue catalogueOf(const SourceAddress& source, Monitor& monitor) {
    return source.file.empty() ? exampleCatalogue() : readCatalogue(source.file, monitor);
}

bool isSameData(const DatasetInfo& one, const DatasetInfo& other) {
    return one.contentHash == other.contentHash && one.recipe == other.recipe &&
           SourceAddress(one.source) == other.source && one.preparation == other.preparation &&
           one.rowsLeftOut == other.rowsLeftOut && one.source.rows == other.source.rows &&
           one.shift == other.shift;
}

std::vector<std::int64_t> sourceRowsOf(const RowSet& rows, const DatasetInfo& info) {
    std::vector<std::int64_t> found;
    found.reserve(rows.count());
    std::int64_t gaps = 0;
    rows.forEach([&](std::int64_t row) {
        while (gaps < std::ssize(info.rowsLeftOut) && info.rowsLeftOut[gaps] <= row + gaps)
            ++gaps;
        found.push_back(row + gaps);
    });
    return found;
}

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
    labelled.data = project(std::move(dataset), monitor);
    labelled.data.provenance =
        "Labelled with the preparation and the centroids of " + runFile + ".";
    labelled.data.source = source;
    labelled.data.isReplayed = true;
    return labelled;
}

} // namespace lloydscope
