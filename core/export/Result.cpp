#include "core/export/Result.h"

#include "core/data/Error.h"
#include "core/data/Text.h"
#include "core/export/ExportJob.h"
#include "core/io/Catalogue.h"
#include "core/io/runfile/Workspace.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/ScanDataset.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;

bool isThere(const fs::path& file) {
    std::error_code unreachable;
    return fs::is_regular_file(file, unreachable);
}

void findBeside(const std::string& runFile, std::string& source) {
    const fs::path beside = fs::absolute(runFile).parent_path() / fs::path(source).filename();
    if (!source.empty() && !isThere(source) && isThere(beside))
        source = beside;
}

std::string changed(const SourceInfo& source) {
    const std::string files = source.file + (source.moreFiles.empty() ? "" : ", or one after it,");
    return (source.file.empty() ? "The example " + source.dataset : "The source " + files) +
           " has changed since the run.";
}

void requireSame(const DatasetInfo& found, const DatasetInfo& expected) {
    if (found.contentHash != expected.contentHash || found.rowsLeftOut != expected.rowsLeftOut ||
        found.columns() != expected.columns())
        throw SourceLost(changed(expected.source));
}

ListedRun pickRun(const std::string& file, const ListedRun& main, const std::string& name,
                  Monitor& monitor) {
    const std::optional<Workspace> workspace = readWorkspace(file, main, monitor);
    if (!workspace)
        throw Error(file + " holds one run and no workspace. Leave --run out.");
    const std::vector<ListedRun>& runs = workspace->runs;
    auto found = std::ranges::find(runs, name, &ListedRun::name);
    if (found == runs.end()) {
        found = std::ranges::find(runs, name,
                                  [](const ListedRun& run) { return std::to_string(run.number); });
    }
    if (found != runs.end())
        return *found;
    std::vector<std::string> names(runs.size());
    std::ranges::transform(runs, names.begin(),
                           [](const ListedRun& run) { return '\'' + run.name + '\''; });
    throw Error(file + " has no run '" + name + "'. It has " + formatList(names, 30) + '.');
}

} // namespace

Result readResult(const std::string& runFile, Monitor& monitor, const std::string& name) {
    ListedRun saved = asListed(readRunFile(runFile, monitor));
    if (!name.empty())
        saved = pickRun(runFile, saved, name, monitor);
    Result result{.info = *saved.dataset,
                  .run = saved.run,
                  .shown = {},
                  .cloud = saved.preview,
                  .details = saved.details,
                  .names = saved.names};
    lookBeside(runFile, result.info.source);
    if (saved.shownIteration == saved.run->last.iteration)
        result.shown = saved.run->last;
    else
        seek(result.shown, saved.run->history, saved.shownIteration);
    return result;
}

void lookBeside(const std::string& runFile, SourceAddress& source) {
    findBeside(runFile, source.file);
    for (std::string& file : source.moreFiles)
        findBeside(runFile, file);
}

void moveSource(SourceAddress& source, const std::string& file) {
    const fs::path first = fs::absolute(file);
    source.file = first;
    for (std::string& next : source.moreFiles) {
        if (const fs::path beside = first.parent_path() / fs::path(next).filename();
            isThere(beside))
            next = beside;
    }
}

std::unique_ptr<RowSource> reopenSource(const Result& result, const Monitor& monitor) {
    const SourceInfo& expected = result.info.source;
    std::vector<std::string> files = expected.moreFiles;
    files.insert(files.begin(), expected.file);
    for (const std::string& file : files) {
        if (!file.empty() && !isThere(file))
            throw SourceLost("The source " + file + " is not there.");
    }
    if (expected.file.empty() && !result.open)
        throw Error("The example " + expected.dataset + " exists only in the window.");
    auto source = (result.open ? result.open : openSource)(expected, monitor);
    const SourceInfo& found = source->info();
    if (found.rows != expected.rows || found.columns != expected.columns ||
        found.columnNames != expected.columnNames)
        throw SourceLost(changed(expected));
    return source;
}

std::shared_ptr<const Dataset> rescanDataset(const Result& result, RowSource& source,
                                             Monitor& monitor) {
    Team alone;
    const ScannedDataset scanned =
        scanDataset(source, result.info.recipe, &result.info, alone, 0, monitor);
    requireSame(scanned.dataset->info, result.info);
    return scanned.dataset;
}

Dataset reloadDataset(const Result& result, RowSource& source, Monitor& monitor) {
    const DatasetInfo& expected = result.info;
    Dataset dataset = repeatDataset(source, expected, monitor);
    requireSame(dataset.info, expected);
    dataset.info.warnings = expected.warnings;
    return dataset;
}

Dataset reloadDataset(const Result& result, Monitor& monitor) {
    return reloadDataset(result, *reopenSource(result, monitor), monitor);
}

} // namespace lloydscope
