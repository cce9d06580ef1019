#include "app/jobs/OpenData.h"

#include "app/jobs/Examples.h"
#include "core/analysis/ProjectRows.h"
#include "core/data/Format.h"
#include "core/io/SourceFiles.h"
#include "core/io/runfile/RunFile.h"
#include "core/prepare/BeginDataset.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"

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

} // namespace

std::unique_ptr<RowSource> openRows(const SourceAddress& address, const Monitor& monitor) {
    return address.file.empty() ? openExample(address.dataset) : openSource(address, monitor);
}

SourcePreview previewSource(const SourceAddress& address, Monitor& monitor) {
    const auto rows = openRows(address, monitor);
    SourcePreview source;
    source.address = address;
    source.overview = takeOverview(*rows, previewRows, monitor);
    if (!address.file.empty()) {
        source.suggestion = suggestRecipe(source.overview);
        source.isText = isTextFile(address.file, address.reading);
    }
    source.isSmall = double(rows->info().rows) * rows->info().columns <= mostValuesOfASmallSource;
    return source;
}

OpenData projectData(Dataset dataset, Monitor& monitor) {
    const Projection projection = fitProjection(dataset, monitor);
    return project(std::move(dataset), projection, monitor);
}

OpenData readData(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe,
                  Monitor& monitor) {
    OpenData data =
        projectData(loadDataset(*openRows(source->address, monitor), recipe, monitor), monitor);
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

OpenData unshelve(const OpenData& shelved, const RunDetails* stored, Monitor& monitor) {
    const SourceInfo& source = shelved.info.source;
    std::unique_ptr<RowSource> rows = reopenSource(shelved.info, openRows, monitor);
    requireSameRowNames(source, stored, *rows, monitor);
    Dataset dataset = reloadDataset(shelved.info, *rows, monitor);
    rows.reset();
    // A run file that was written without its source may have no preview.
    Projection saved = shelved.cloud.projection;
    // These axes have the names of the columns, which may have been decoded anew.
    if (dataset.info.columns() <= 3)
        saved.axisNames = fitProjection(dataset, monitor).axisNames;
    OpenData data = saved.dimensions > 0 ? project(std::move(dataset), saved, monitor)
                                         : projectData(std::move(dataset), monitor);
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

OpenData withoutSource(const OpenData& shelved, const std::string& fault,
                       std::vector<ReadOffer> offers) {
    OpenData data = shelved;
    Placement placement = placeCloud(std::make_shared<const PointCloud>(data.cloud), Monitor());
    placement.isCosine = data.info.recipe.isCosine();
    data.placement = std::make_shared<const Placement>(std::move(placement));
    data.provenance = "Drawn from the run's preview.";
    data.source.reset();
    data.sourceFault = fault;
    data.offers = std::move(offers);
    data.isShelved = false;
    return data;
}

void requireSameRows(const DatasetInfo& read, const std::string& rows, Monitor& monitor) {
    if (read.source.file.empty() || isUntouchedSinceLaunch(read.source))
        return;
    try {
        requireUnchanged(read, openRows, monitor);
    } catch (const SourceLost& loss) {
        throw Error(formatText("{} So the rows of {} may no longer be the same. Run on all rows "
                               "again.",
                               loss.what(), rows));
    }
}

Catalogue catalogueOf(const SourceAddress& source, Monitor& monitor) {
    return source.file.empty() ? exampleCatalogue()
                               : readCatalogue(source.file, monitor, {}, source.reading);
}

bool isSameData(const DatasetInfo& one, const DatasetInfo& other) {
    return one.contentHash == other.contentHash && one.recipe == other.recipe &&
           SourceAddress(one.source) == other.source &&
           prepare::transferable(one.preparation) == prepare::transferable(other.preparation) &&
           one.rowsLeftOut == other.rowsLeftOut && one.source.rows == other.source.rows &&
           one.shift == other.shift;
}

} // namespace lloydscope
