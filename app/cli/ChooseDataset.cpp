#include "app/cli/ChooseDataset.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/io/LikeliestMatrix.h"
#include "core/io/NameDatasets.h"

namespace lloydscope::cli {
namespace {

/// The matrix that `columns` names in a table in text: one column's vectors, or the plain columns.
/// Empty if that says nothing, as numbers do. Leaving vectors out leaves the plain columns.
std::string datasetOfColumns(const std::string& columns, const Catalogue& catalogue,
                             const ReadOptions& reading) {
    if (columns.find_first_not_of("0123456789:,# ") == columns.npos ||
        !isTextFile(catalogue.file, reading))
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

} // namespace

std::string chooseDataset(const Catalogue& catalogue, const std::string& howToName) {
    if (catalogue.isRunFile) {
        throw Error(formatText("{} is a run file. Name the file that holds the data or, to "
                               "cluster a part of this one, add {}PATH.",
                               catalogue.file, howToName));
    }
    const CatalogueEntry* entry = entryToTry(catalogue);
    // Opening what is in an unknown encoding says so, which helps more than the errors below.
    const auto unknown = std::ranges::find_if(catalogue.entries, [](const CatalogueEntry& each) {
        return each.path.ends_with("/X") &&
               each.problem.find("unknown encoding") != std::string::npos;
    });
    if (unknown != catalogue.entries.end() && !catalogue.likeliestIsObvious)
        return unknown->path;
    if (entry == nullptr) {
        throw Error(formatText("{} has no matrix of numbers. 'lloydscope-cli list' shows "
                               "what it holds.",
                               catalogue.file));
    }
    if (catalogue.likeliest && !catalogue.likeliestIsObvious) {
        throw Error(formatText("{} has no one obvious matrix. Name one, such as {}{} ({} x {}); "
                               "'lloydscope-cli list' shows them all.",
                               catalogue.file, howToName, entry->path, formatCount(entry->rows),
                               formatCount(entry->columns)));
    }
    return entry->path;
}

std::unique_ptr<RowSource> openRequested(const SourceRequest& request, Monitor& monitor,
                                         const std::string& columns) {
    SourceAddress address;
    address.file = request.files.front();
    address.moreFiles.assign(request.files.begin() + 1, request.files.end());
    address.reading = request.reading;
    if (request.datasets.empty()) {
        const Catalogue catalogue = readCatalogue(address.file, monitor, {}, address.reading);
        address.dataset = datasetOfColumns(columns, catalogue, address.reading);
        if (address.dataset.empty())
            address.dataset = chooseDataset(catalogue, "--dataset ");
    } else {
        nameDatasets(address, request.datasets);
    }
    return openSource(address, monitor);
}

} // namespace lloydscope::cli
