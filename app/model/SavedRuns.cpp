#include "app/model/RunList.h"
#include "core/analysis/RowMask.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/export/Annotate.h"
#include "core/matrix/Dataset.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;

KeptRun keep(const ListedRun& listed, DatasetInfo info, const std::string& file,
             const std::optional<FileStamp>& stamp) {
    KeptRun kept{.number = listed.number,
                 .name = listed.name,
                 .data = std::make_shared<const OpenData>(shelve(std::move(info), listed.preview)),
                 .finished = asFinished(listed.run),
                 .iteration = listed.shownIteration,
                 .savedIn = file,
                 .savedStamp = stamp};
    kept.data->map->set(listed.details->map);
    kept.finished.origin = file;
    kept.finished.names = listed.names;
    kept.finished.details = listed.details;
    kept.finished.savedIteration = listed.shownIteration;
    return kept;
}

Catalogue catalogueOfPreview(const SourceInfo& source) {
    CatalogueEntry entry;
    entry.path = source.dataset;
    entry.kind = CatalogueEntry::Kind::Dataset;
    entry.shape = {source.rows, source.columns};
    entry.problem = "is at hand only as a preview";
    Catalogue catalogue;
    catalogue.file = source.file;
    catalogue.entries = {entry};
    return catalogue;
}

void fetchSource(Reopened& reopened, KeptRun& shown, const SourceOpener& open, Monitor& monitor) {
    const std::shared_ptr<const OpenData> shelved = shown.data;
    OpenData data;
    try {
        data = unshelve(*shelved, shown.finished.details.get(), open, monitor);
        reopened.catalogue = catalogueOf(data.info.source, monitor);
    } catch (const Error& error) {
        data = withoutSource(*shelved, error.what(), offersFor(std::current_exception()));
    } catch (const Cancelled&) {
        data = withoutSource(*shelved, "Reading the source was cancelled.");
    }
    if (data.dataset) {
        const FinishedRun judged = judgeRun(*shown.finished.run, *data.dataset);
        shown.finished.run = judged.run;
        shown.finished.totalsWarning = judged.totalsWarning;
    } else {
        reopened.catalogue = catalogueOfPreview(data.info.source);
    }
    const auto shared = std::make_shared<const OpenData>(std::move(data));
    for (KeptRun& run : reopened.runs) {
        if (run.data == shelved)
            run.data = shared;
    }
}

std::shared_ptr<const RowMask> inMatrix(const std::vector<std::int64_t>& sourceRows,
                                        const DatasetInfo& info) {
    if (sourceRows.empty())
        return nullptr;
    const auto set = std::make_shared<RowMask>(info.rows());
    for (const std::int64_t row : sourceRows)
        set->insert(matrixRowOf(row, info.rowsLeftOut));
    return set;
}

} // namespace

Reopened reopenRuns(const std::string& file, const ReadOptions& reading, const SourceOpener& open,
                    Monitor& monitor) {
    Reopened reopened;
    const std::optional<FileStamp> stamp = stampOf(file);
    Workspace workspace{{asListed(readRunFile(file, monitor))}};
    try {
        if (std::optional<Workspace> whole = readWorkspace(file, workspace.runs[0], monitor)) {
            workspace = std::move(*whole);
            reopened.view = std::make_shared<const SavedView>(workspace.view);
        }
    } catch (const Error& error) {
        reopened.damage = error.what();
    }
    for (const ListedRun& listed : workspace.runs) {
        DatasetInfo info = *listed.dataset;
        lookBeside(file, info.source);
        const bool isDecodedAnew = tryToReadAs(info, reading, monitor);
        KeptRun kept = keep(listed, std::move(info), file, stamp);
        if (isDecodedAnew)
            kept.finished.details = decodedAs(reading, listed.details);
        for (const KeptRun& earlier : reopened.runs) {
            if (isSameData(earlier.data->info, kept.data->info)) {
                earlier.data->map->adopt(*kept.data->map);
                kept.data = earlier.data;
            }
        }
        reopened.runs.push_back(std::move(kept));
    }
    KeptRun& shown = reopened.runs[workspace.shown];
    reopened.shown = shown.number;
    if (!reopened.view)
        shown.runFile = file;
    fetchSource(reopened, shown, open, monitor);
    reopened.selection = inMatrix(workspace.selection, shown.data->info);
    reopened.annotations = annotationsOf(workspace);
    return reopened;
}

KeptRun readRunOf(const std::shared_ptr<const OpenData>& data, const std::string& file,
                  const SourceOpener& open, Monitor& monitor) {
    const SourceAddress& source = data->info.source;
    const std::optional<FileStamp> stamp = stampOf(file);
    const ListedRun listed = asListed(readRunFile(file, monitor));
    DatasetInfo info = *listed.dataset;
    // It may have been made on another machine, so the folder says nothing.
    if (fs::path(info.source.file).filename() != fs::path(source.file).filename() ||
        info.source.moreFiles.size() != source.moreFiles.size()) {
        throw Error(formatText("{} is a run on {}, and a list holds the runs of one file. Open it "
                               "by itself instead.",
                               file, info.source.title()));
    }
    info.source.file = source.file;
    info.source.moreFiles = source.moreFiles;
    // What the user has said about the file also holds for a run that was stored without it.
    ReadOptions said;
    if (info.source.reading.encoding.empty())
        said.encoding = source.reading.encoding;
    if (info.source.reading.sparseFormat.empty() && info.source.dataset == source.dataset)
        said.sparseFormat = source.reading.sparseFormat;
    tryToReadAs(info, said, monitor);
    KeptRun kept = keep(listed, std::move(info), file, stamp);
    kept.finished.details = decodedAs(said, listed.details);
    kept.name = fs::path(file).stem();
    kept.runFile = file;
    if (isSameData(kept.data->info, data->info)) {
        data->map->adopt(*kept.data->map);
        kept.data = data;
        return kept;
    }
    try {
        kept.data = std::make_shared<const OpenData>(
            unshelve(*kept.data, listed.details.get(), open, monitor));
    } catch (const SourceLost& loss) {
        throw Error(formatText("{} cannot join the list, as {} does not hold its data. {} Open the "
                               "run by itself instead.",
                               file, kept.data->info.source.title(), loss.what()));
    }
    return kept;
}

Workspace workspaceOf(const std::vector<KeptRun>& runs, int shown, const RowMask* selection,
                      const SavedView& view, Monitor& monitor) {
    Workspace workspace{.runs = {}, .view = view};
    std::map<const OpenData*, std::shared_ptr<const PointCloud>> previews;
    for (const KeptRun& run : runs) {
        const FinishedRun& finished = run.finished;
        ListedRun listed{.number = run.number,
                         .name = run.name,
                         .dataset = {run.data, &run.data->info},
                         .run = finished.run,
                         .shownIteration = run.iteration,
                         .details = detailsOf(*run.data, finished, run.iteration),
                         .names = finished.names};
        if (run.number == shown) {
            workspace.shown = workspace.runs.size();
        } else {
            auto& preview = previews[run.data.get()];
            listed.preview = preview = preview ? preview : previewOf(*run.data, monitor);
        }
        workspace.runs.push_back(std::move(listed));
    }
    if (selection)
        workspace.selection = sourceRowsOf(*selection, *workspace.runs[workspace.shown].dataset);
    return workspace;
}

} // namespace lloydscope
