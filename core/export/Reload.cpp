#include "core/export/Reload.h"

#include "core/base/Text.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/Spectral.h"
#include "core/sources/Sources.h"
#include "core/sources/WholeAnnotation.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;

bool isBeyondAscii(char letter) {
    return (letter & 0x80) != 0;
}

bool isThere(const fs::path& file) {
    std::error_code unreachable;
    return fs::is_regular_file(file, unreachable);
}

void findBeside(const std::string& runFile, std::string& source) {
    const fs::path beside = fs::absolute(runFile).parent_path() / fs::path(source).filename();
    if (!source.empty() && !isThere(source) && isThere(beside))
        source = beside;
}

std::string nameOfSource(const SourceInfo& source) {
    const std::string files = source.file + (source.moreFiles.empty() ? "" : ", or one after it,");
    return source.file.empty() ? "The example " + source.dataset : "The source " + files;
}

/// What a user should know if another release has read the source; else empty.
std::string otherReader(const SourceInfo& expected) {
    if (expected.readBy == LLOYDSCOPE_VERSION || expected.file.empty())
        return {};
    return " The run was made by Lloydscope " + expected.readBy +
           ", which read some files differently: see the changelog.";
}

/// `difference` is a sentence. If another release read the source, the message adds the notes that
/// are new, as they may give the cause.
[[noreturn]] void refuseAsChanged(const SourceInfo& expected, const SourceInfo& found,
                                  const std::string& difference) {
    const std::string reader = otherReader(expected);
    std::string message = nameOfSource(expected) + " has changed since the run" +
                          (reader.empty() ? ". " : ", or is read differently. ") + difference;
    for (const std::string& note : found.notes) {
        if (!reader.empty() && std::ranges::count(expected.notes, withoutHints(note)) == 0)
            message += ' ' + note;
    }
    throw SourceLost(message + reader);
}

void requireSameShape(const SourceInfo& found, const SourceInfo& expected) {
    const auto shape = [](const SourceInfo& source) {
        return formatCount(source.rows, "row") + " of " + formatCount(source.columns, "column");
    };
    if (found.rows != expected.rows || found.columns != expected.columns) {
        refuseAsChanged(expected, found,
                        "It had " + shape(expected) + ", and has " + shape(found) + '.');
    }
    if (found.columnNames == expected.columnNames ||
        (!found.columnIds.empty() && found.columnIds == expected.columnNames))
        return;
    int column = 0;
    while (column + 1 < found.columns && found.columnName(column) == expected.columnName(column))
        ++column;
    refuseAsChanged(expected, found,
                    "Its column '" + expected.columnName(column) + "' has become '" +
                        found.columnName(column) + "'.");
}

void requireSame(const DatasetInfo& found, const DatasetInfo& expected) {
    if (found.rowsLeftOut.size() != expected.rowsLeftOut.size()) {
        refuseAsChanged(expected.source, found.source,
                        "It gave " + formatCount(expected.rows(), "row") +
                            " to cluster, and gives " + formatCount(found.rows()) + '.');
    }
    if (found.contentHash != expected.contentHash || found.rowsLeftOut != expected.rowsLeftOut ||
        found.columns() != expected.columns())
        refuseAsChanged(expected.source, found.source, "Its values are not the same.");
}

/// Calls `read`, which has worked on this source before. So an Error means that the source is lost.
template <typename Read>
auto orLost(const SourceInfo& expected, const Read& read) {
    try {
        return read();
    } catch (const Error& error) {
        throw SourceLost(error.what() + otherReader(expected), std::current_exception());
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
    findBeside(runFile, source.reading.annotations);
}

void moveSource(SourceAddress& source, const std::string& file) {
    const fs::path first = fs::absolute(file);
    source.file = first;
    findBeside(first, source.reading.annotations);
    for (std::string& next : source.moreFiles) {
        if (const fs::path beside = first.parent_path() / fs::path(next).filename();
            isThere(beside))
            next = beside;
    }
}

void readSourceAs(DatasetInfo& info, const ReadOptions& given, const Monitor& monitor) {
    SourceInfo& source = info.source;
    if (given == ReadOptions() || source.file.empty())
        return;
    source.reading = source.reading.with(given);
    const SourceInfo found = orLost(source, [&] { return openSource(source, monitor)->info(); });
    if (!given.annotations.empty()) {
        source.reading.annotations = found.reading.annotations;
        source.annotations = found.annotations;
    }
    if (given.encoding.empty() || found.columnNames.size() != source.columnNames.size())
        return;
    // Only a name beyond ASCII can have been decoded wrongly. Any other must still be the same.
    std::map<std::string, std::string> renamed;
    for (std::size_t column = 0; column < found.columnNames.size(); ++column) {
        if (std::string& name = source.columnNames[column];
            std::ranges::any_of(name, isBeyondAscii)) {
            renamed[name] = found.columnNames[column];
            name = found.columnNames[column];
        }
    }
    for (std::string& name : info.columnNames)
        name = renamed.contains(name) ? renamed[name] : name;
    if (found.annotations.size() == source.annotations.size())
        source.annotations = found.annotations;
}

std::shared_ptr<const RunDetails> decodedAs(const ReadOptions& given,
                                            std::shared_ptr<const RunDetails> details) {
    if (given.encoding.empty() || !details)
        return details;
    auto kept = std::make_shared<RunDetails>(*details);
    kept->rowNames.reset();
    return kept;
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
    auto source = orLost(
        expected, [&] { return open ? open(expected, monitor) : openSource(expected, monitor); });
    if (expected.keepsFill)
        orLost(expected, [&] { source->keepFill(); });
    requireSameShape(source->info(), expected);
    return source;
}

void requireSameRowNames(const SourceInfo& expected, const RunDetails* stored, RowSource& source,
                         const Monitor& monitor) {
    if (stored == nullptr || !stored->rowNames || !expected.rowNames)
        return;
    const std::vector<AnnotationInfo>& annotations = source.info().annotations;
    const auto found = std::ranges::find(annotations, expected.annotations[*expected.rowNames].name,
                                         &AnnotationInfo::name);
    if (found == annotations.end())
        return;
    const Annotation names = orLost(expected, [&] {
        return readWholeAnnotation(source, int(found - annotations.begin()), monitor);
    });
    const bool isOtherReader = !otherReader(expected).empty();
    for (std::int64_t row = 0; row < std::min(names.size(), stored->rowNames->size()); ++row) {
        const std::string before = stored->rowNames->text(row);
        if (names.text(row) != before &&
            !(isOtherReader && std::ranges::any_of(before, isBeyondAscii))) {
            refuseAsChanged(expected, source.info(),
                            "Its row '" + before + "' has become '" + names.text(row) + "'.");
        }
    }
}

Dataset reloadDataset(const DatasetInfo& info, RowSource& source, Monitor& monitor) {
    const bool fits = orLost(info.source, [&] {
                          return memoryToLoad(source, info.recipe, &info);
                      }) <= roomForRows(source);
    const auto repeat = [&] { return repeatDataset(source, info, monitor); };
    Dataset dataset = fits ? orLost(info.source, repeat) : repeat();
    requireSame(dataset.info, info);
    dataset.info.warnings = info.warnings;
    return dataset;
}

std::shared_ptr<const Dataset> rescanDataset(const DatasetInfo& info, RowSource& source,
                                             Monitor& monitor) {
    Communicator alone;
    std::shared_ptr<const Dataset> dataset = orLost(info.source, [&] {
        if (!prepare::endsInSpectral(info.recipe))
            return scanDataset(source, info.recipe, &info, alone, 0, monitor).dataset;
        const DatasetInfo before = prepare::beforeSpectral(info);
        return std::make_shared<const Dataset>(prepare::repeatSpectral(
            *scanDataset(source, before.recipe, &before, alone, 0, monitor).dataset, info));
    });
    requireSame(dataset->info, info);
    return dataset;
}

void requireUnchanged(const DatasetInfo& info, const SourceOpener& open, Monitor& monitor,
                      const RunDetails* stored) {
    const std::unique_ptr<RowSource> source = reopenSource(info, open, monitor);
    requireSameRowNames(info.source, stored, *source, monitor);
    rescanDataset(info, *source, monitor);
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
