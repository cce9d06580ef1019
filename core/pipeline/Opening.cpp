#include "core/pipeline/Opening.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/prepare/Preview.h"
#include "core/sources/Sources.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope {
namespace {

/// The matrix that `columns` names in a table in text: one column's vectors, or the plain columns.
/// Empty if that says nothing, as numbers do. Leaving vectors out leaves the plain columns.
std::string datasetOfColumns(const std::string& columns, const Catalogue& catalogue) {
    if (columns.find_first_not_of("0123456789:,# ") == columns.npos || !isTextFile(catalogue.file))
        return {};
    const std::size_t start = columns.find_first_not_of("!\"'` ");
    const std::string first =
        start == columns.npos
            ? ""
            : columns.substr(start, columns.find_first_of("[,\"'`", start) - start);
    const bool isLeftOut = columns.starts_with('!');
    for (const CatalogueEntry& entry : catalogue.entries) {
        if (entry.path == '/' + first)
            return !isLeftOut ? entry.path : columns.find('[') == columns.npos ? "/" : "";
    }
    return catalogue.entries[0].isMatrix() && !isLeftOut ? "/" : "";
}

/// Its dataset is empty if the request names none.
SourceAddress namedSource(const SourceRequest& request) {
    const std::vector<std::string> files = withShards(request.files);
    SourceAddress address{.file = files.front(),
                          .dataset = {},
                          .moreFiles = {files.begin() + 1, files.end()},
                          .reading = request.reading};
    if (!request.datasets.empty())
        nameDatasets(address, request.datasets);
    return address;
}

} // namespace

std::string obviousDataset(const Catalogue& catalogue, const OptionHint& howToName) {
    const auto naming = [&](const std::string& path) {
        return optionHint({howToName.option, howToName.value + path});
    };
    if (catalogue.isRunFile) {
        throw Error(formatText("{} is a run file. Name the file that holds the data or, to "
                               "cluster a part of this one, that part{}.",
                               catalogue.file, naming("PATH")));
    }
    const CatalogueEntry* entry = entryToTry(catalogue);
    // Opening what is in an unknown encoding says so, which helps more than the errors below.
    const auto unknown = std::ranges::find_if(catalogue.entries, [](const CatalogueEntry& each) {
        return each.path.ends_with("/X") && each.hasUnknownEncoding;
    });
    if (unknown != catalogue.entries.end() && !catalogue.likeliestIsObvious)
        return unknown->path;
    if (entry == nullptr) {
        throw Error(formatText("{} has no matrix of numbers. List what it holds ⟦option list⟧.",
                               catalogue.file));
    }
    if (catalogue.likeliest && !catalogue.likeliestIsObvious) {
        throw Error(formatText("{} has no one obvious matrix. List them all ⟦option list⟧. Then "
                               "name one, such as the matrix of {} x {}{}.",
                               catalogue.file, formatCount(entry->rows),
                               formatCount(entry->columns), naming(entry->path)));
    }
    return entry->path;
}

SourceAddress findSource(const SourceRequest& request, const std::string& columns,
                         Monitor& monitor) {
    SourceAddress address = namedSource(request);
    if (!request.datasets.empty())
        return address;
    const Catalogue catalogue = readCatalogue(address.file, monitor, {}, address.reading);
    address.dataset = datasetOfColumns(columns, catalogue);
    if (address.dataset.empty())
        address.dataset = obviousDataset(catalogue, {"dataset"});
    return address;
}

SourceAddress likeliestSource(const SourceRequest& request, const std::string& columns,
                              const Catalogue& catalogue) {
    SourceAddress address = namedSource(request);
    if (!request.datasets.empty())
        return address;
    address.dataset = datasetOfColumns(columns, catalogue);
    if (address.dataset.empty()) {
        const CatalogueEntry* entry = entryToTry(catalogue);
        if (entry == nullptr)
            throw Error(catalogue.file + " has no matrix of numbers.");
        address.dataset = entry->path;
    }
    return address;
}

SourceAddress findSourceLike(const SourceInfo& model, SourceRequest request, Monitor& monitor) {
    const auto isModelDataset = [&](const CatalogueEntry& entry) {
        // "/" is a whole CSV or .npy file, and also any HDF5 file's root group.
        return entry.path == model.dataset &&
               (!model.members.empty() ||
                (entry.isMatrix() && (entry.path != "/" || entry.layoutType == model.layoutType)));
    };
    if (request.datasets.empty()) {
        const Catalogue catalogue =
            readCatalogue(request.files.front(), monitor, {}, request.reading);
        if (!std::ranges::any_of(catalogue.entries, isModelDataset)) {
            request.datasets = {obviousDataset(catalogue, {"dataset"})};
            return namedSource(request);
        }
        request.datasets = model.members.empty() ? std::vector{model.dataset} : model.memberPaths();
    }
    // A wrong encoding or sparse format would go unnoticed, and a missing one is asked for.
    if (request.datasets == std::vector{model.dataset}) {
        const ReadOptions layout{.featureAxis = model.reading.featureAxis,
                                 .header = model.reading.header};
        request.reading = layout.with(request.reading);
    }
    return namedSource(request);
}

SourcePreview previewSource(const SourceAddress& address, std::int64_t headRows,
                            const SourceOpener& open, Monitor& monitor) {
    SourcePreview preview;
    preview.address = address;
    preview.overview = takeOverview(*open(address, monitor), headRows, monitor);
    if (!address.file.empty()) {
        preview.suggestion = suggestRecipe(preview.overview);
        preview.isText = isTextFile(address.file);
    }
    return preview;
}

Result openSavedRun(const SavedRunRequest& request, WriteRules& rules, Monitor& monitor) {
    Result run = readResult(request.file, monitor, request.name);
    rules.inputs.push_back({request.file, "/"});
    rules.inputs.push_back(run.info.source);
    if (!request.sourceFile.empty()) {
        moveSource(run.info.source, request.sourceFile);
        rules.inputs.push_back(run.info.source);
    }
    readSourceAs(run, request.reading, monitor);
    return run;
}

bool tryToReadAs(DatasetInfo& info, const ReadOptions& given, const Monitor& monitor) {
    try {
        readSourceAs(info, given, monitor);
        return true;
    } catch (const SourceLost&) {
        return false;
    }
}

bool isSameFile(const std::string& one, const std::string& other) {
    std::error_code absent;
    return std::filesystem::equivalent(one, other, absent);
}

std::string fileAndPath(const SourceAddress& address) {
    return address.dataset.empty() ? address.file : address.file + ':' + address.dataset;
}

} // namespace lloydscope
