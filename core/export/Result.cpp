#include "core/export/Result.h"

#include "core/data/Error.h"
#include "core/export/ExportJob.h"
#include "core/io/Catalogue.h"
#include "core/io/runfile/RunFile.h"
#include "core/prepare/LoadDataset.h"

#include <filesystem>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;

bool isThere(const fs::path& file) {
    std::error_code unreachable;
    return fs::is_regular_file(file, unreachable);
}

void lookBeside(const std::string& runFile, std::string& source) {
    const fs::path beside = fs::absolute(runFile).parent_path() / fs::path(source).filename();
    if (!source.empty() && !isThere(source) && isThere(beside))
        source = beside;
}

std::string changed(const SourceInfo& source) {
    const std::string files = source.file + (source.moreFiles.empty() ? "" : ", or one after it,");
    return (source.file.empty() ? "The example " + source.dataset : "The source " + files) +
           " has changed since the run.";
}

} // namespace

Result readResult(const std::string& runFile, Monitor& monitor) {
    SavedRun saved = readRunFile(runFile, monitor);
    Result result;
    result.info = std::move(saved.dataset);
    lookBeside(runFile, result.info.source.file);
    for (std::string& file : result.info.source.moreFiles)
        lookBeside(runFile, file);
    if (saved.shownIteration == saved.run.last.iteration)
        result.shown = saved.run.last;
    else
        seek(result.shown, saved.run.history, saved.shownIteration);
    result.run = std::make_shared<const Run>(std::move(saved.run));
    result.cloud = std::make_shared<const PointCloud>(std::move(saved.preview));
    result.details = std::make_shared<const RunDetails>(std::move(saved.details));
    result.names = std::move(saved.names);
    return result;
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

Dataset reloadDataset(const Result& result, RowSource& source, Monitor& monitor) {
    const DatasetInfo& expected = result.info;
    Dataset dataset = replayDataset(source, expected, expected.recipe.where, monitor);
    if (dataset.info.contentHash != expected.contentHash ||
        dataset.info.rowsLeftOut != expected.rowsLeftOut ||
        dataset.info.columns() != expected.columns())
        throw SourceLost(changed(expected.source));
    dataset.info.warnings = expected.warnings;
    return dataset;
}

Dataset reloadDataset(const Result& result, Monitor& monitor) {
    return reloadDataset(result, *reopenSource(result, monitor), monitor);
}

} // namespace lloydscope
