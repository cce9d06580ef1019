#include "core/export/Result.h"

#include "core/data/Error.h"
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
    return result;
}

Dataset reloadDataset(const Result& result, Monitor& monitor) {
    const SourceInfo& expected = result.info.source;
    if (!expected.file.empty() && !isThere(expected.file))
        throw Error("The source " + expected.file + " is not there.");
    const std::string changed = (expected.file.empty() ? "The example " + expected.dataset
                                                       : "The source " + expected.file) +
                                " has changed since the run.";
    const auto source = (result.open ? result.open : openSource)(expected, monitor);
    if (source->info().rows != expected.rows || source->info().columns != expected.columns)
        throw Error(changed);
    Dataset dataset = loadDataset(*source, result.info.recipe, monitor);
    if (dataset.info.contentHash != result.info.contentHash ||
        dataset.info.rows() != result.info.rows())
        throw Error(changed);
    return dataset;
}

} // namespace lloydscope
