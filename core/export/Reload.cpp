#include "core/export/Reload.h"

#include "core/io/Catalogue.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/ScanDataset.h"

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

/// For what has worked on the source once, and so fails only because that is no longer the same.
template <typename Read>
auto orLost(const Read& read) {
    try {
        return read();
    } catch (const Error& error) {
        throw SourceLost(error.what());
    }
}

bool isUnchanged(const DatasetInfo& info, const SourceOpener& open, Monitor& monitor) {
    try {
        requireUnchanged(info, open, monitor);
        return true;
    } catch (const SourceLost&) {
        return false;
    }
}

} // namespace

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

std::unique_ptr<RowSource> reopenSource(const DatasetInfo& info, const SourceOpener& open,
                                        const Monitor& monitor) {
    const SourceInfo& expected = info.source;
    std::vector<std::string> files = expected.moreFiles;
    files.insert(files.begin(), expected.file);
    for (const std::string& file : files) {
        if (!file.empty() && !isThere(file))
            throw SourceLost("The source " + file + " is not there.");
    }
    if (expected.file.empty() && !open)
        throw Error("The example " + expected.dataset + " exists only in the window.");
    auto source =
        orLost([&] { return open ? open(expected, monitor) : openSource(expected, monitor); });
    const SourceInfo& found = source->info();
    if (found.rows != expected.rows || found.columns != expected.columns ||
        found.columnNames != expected.columnNames)
        throw SourceLost(changed(expected));
    return source;
}

Dataset reloadDataset(const DatasetInfo& info, RowSource& source, Monitor& monitor) {
    const bool fits =
        orLost([&] { return memoryToLoad(source, info.recipe, &info); }) <= roomForRows(source);
    const auto repeat = [&] { return repeatDataset(source, info, monitor); };
    Dataset dataset = fits ? orLost(repeat) : repeat();
    requireSame(dataset.info, info);
    dataset.info.warnings = info.warnings;
    return dataset;
}

std::shared_ptr<const Dataset> rescanDataset(const DatasetInfo& info, RowSource& source,
                                             Monitor& monitor) {
    Team alone;
    std::shared_ptr<const Dataset> dataset =
        orLost([&] { return scanDataset(source, info.recipe, &info, alone, 0, monitor).dataset; });
    requireSame(dataset->info, info);
    return dataset;
}

void requireUnchanged(const DatasetInfo& info, const SourceOpener& open, Monitor& monitor) {
    rescanDataset(info, *reopenSource(info, open, monitor), monitor);
}

std::string pairingWarning(const DatasetInfo& first, DatasetInfo second, const SourceOpener& open,
                           Monitor& monitor) {
    const std::string& file = first.source.file;
    if (file.empty() || first.contentHash == second.contentHash)
        return {};
    second.source.file = file;
    second.source.moreFiles = first.source.moreFiles;
    const bool hasFirst = isUnchanged(first, open, monitor);
    if (hasFirst != isUnchanged(second, open, monitor)) {
        return file + " holds the data of only one of the runs. Their rows are paired by number, "
                      "and may not be the same.";
    }
    return hasFirst ? std::string()
                    : "The runs' rows are paired by number. That cannot be checked, as " + file +
                          " is gone or has changed since both.";
}

} // namespace lloydscope
