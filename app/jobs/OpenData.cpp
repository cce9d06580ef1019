#include "app/jobs/OpenData.h"

#include "app/jobs/Examples.h"
#include "core/analysis/ProjectRows.h"
#include "core/data/Error.h"
#include "core/io/runfile/RunFile.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"

#include <filesystem>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;

OpenData project(Dataset dataset, const Projection& projection, Monitor& monitor) {
    OpenData data;
    data.info = dataset.info;
    data.cloud = projectRows(dataset.matrix.view(), projection, pictureBudget, monitor);
    data.dataset = std::make_shared<const Dataset>(std::move(dataset));
    return data;
}

std::string locateSource(const std::string& source, const std::string& runFile) {
    if (source.empty())
        return source;
    const fs::path beside = fs::path(runFile).parent_path() / fs::path(source).filename();
    for (const fs::path& candidate : {fs::path(source), beside}) {
        std::error_code unreachable;
        if (fs::is_regular_file(candidate, unreachable))
            return candidate;
    }
    throw Error("The source " + source + " is not there.");
}

void attachSource(ReopenedRun& reopened, const SavedRun& saved, const std::string& runFile,
                  Monitor& monitor) {
    const SourceInfo& expected = saved.dataset.source;
    const std::string file = locateSource(expected.file, runFile);
    const std::string name = file.empty() ? "example " + expected.dataset : "source " + file;
    const std::string changed = "The " + name + " has changed since the run.";

    const auto source = openRows({file, expected.dataset}, monitor);
    if (source->info().rows != expected.rows || source->info().columns != expected.columns)
        throw Error(changed);
    Dataset dataset = loadDataset(*source, {}, monitor);
    if (dataset.info.contentHash != saved.dataset.contentHash ||
        dataset.info.rows() != saved.dataset.rows())
        throw Error(changed);

    reopened.catalogue = file.empty() ? exampleCatalogue() : readCatalogue(file, monitor);
    reopened.data = project(std::move(dataset), saved.preview.projection, monitor);
    reopened.data.provenance = "Drawn from the " + name + ", which is unchanged since the run.";
}

void attachPreview(ReopenedRun& reopened, SavedRun& saved, const std::string& reason) {
    const SourceInfo& source = saved.dataset.source;
    CatalogueEntry entry;
    entry.path = source.dataset;
    entry.kind = CatalogueEntry::Kind::Dataset;
    entry.shape = {source.rows, source.columns};
    entry.problem = "is at hand only as a preview";
    reopened.catalogue = {};
    reopened.catalogue.file = source.file;
    reopened.catalogue.entries = {entry};
    reopened.data = {std::move(saved.dataset), std::move(saved.preview), nullptr,
                     "Drawn from the run file's preview. " + reason};
}

} // namespace

std::unique_ptr<RowSource> openRows(const SourceAddress& address, const Monitor& monitor) {
    return address.file.empty() ? openExample(address.dataset) : openSource(address, monitor);
}

OpenData readData(const std::string& file, const std::string& dataset, Monitor& monitor) {
    Dataset loaded = loadDataset(*openRows({file, dataset}, monitor), {}, monitor);
    const Projection projection = fitProjection(loaded, monitor);
    return project(std::move(loaded), projection, monitor);
}

ReopenedRun reopenRun(const std::string& file, Monitor& monitor) {
    SavedRun saved = readRunFile(file, monitor);
    ReopenedRun reopened;
    try {
        attachSource(reopened, saved, file, monitor);
    } catch (const Error& error) {
        attachPreview(reopened, saved, error.what());
    } catch (const Cancelled&) {
        attachPreview(reopened, saved, "Reading the source was cancelled.");
    }
    reopened.run = std::move(saved.run);
    reopened.shownIteration = saved.shownIteration;
    return reopened;
}

} // namespace lloydscope
