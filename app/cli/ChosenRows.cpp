#include "app/cli/ChosenRows.h"

#include "app/cli/NamedArray.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <ranges>

namespace lloydscope::cli {
namespace {

namespace fs = std::filesystem;
using Rows = std::vector<std::int64_t>;

RowChoice choiceOf(Rows rows, const std::string& title) {
    if (rows.empty())
        throw Error("There is no row in " + title + ", and so nothing to cluster.");
    return {std::make_shared<const Rows>(std::move(rows)), title};
}

/// A run on another matrix or file may lend its rows, and only their number can be checked then.
void checkSameRows(const Result& run, const std::string& runFile, const SourceInfo& source,
                   const SourceOpener& open, Monitor& monitor) {
    if (run.info.source.rows != source.rows) {
        throw Error(formatText("{} is a run on {}, but {} has {}. Name a run on the same rows.",
                               runFile, formatCount(run.info.source.rows, "row"), source.title(),
                               formatCount(source.rows)));
    }
    if (std::error_code absent; !fs::equivalent(run.info.source.file, source.file, absent))
        return;
    try {
        // The run may be older than the options that the file needs.
        DatasetInfo info = run.info;
        const ReadOptions needed{.encoding = source.reading.encoding,
                                 .sparseFormat = source.reading.sparseFormat};
        if (info.source.reading.with(needed) != info.source.reading)
            readSourceAs(info, needed, monitor);
        requireUnchanged(info, open, monitor);
    } catch (const SourceLost& error) {
        throw Error(formatText("{} So the rows of {} may no longer be the same. Make it again.",
                               error.what(), runFile));
    }
}

std::vector<int> parseClusters(const SourceAddress& argument) {
    std::vector<int> clusters;
    for (const auto part : std::views::split(argument.dataset, ',')) {
        const char* end = part.data() + part.size();
        const auto [stop, fault] = std::from_chars(part.data(), end, clusters.emplace_back());
        if (fault != std::errc() || stop != end) {
            clusters.clear();
            break;
        }
    }
    if (clusters.empty()) {
        throw UsageError("--within takes a run file and the numbers of its clusters, such as " +
                         argument.file + ":3 or " + argument.file + ":3,5.");
    }
    return clusters;
}

/// Keeps `output` from replacing that run's source.
Result readSparing(const std::string& runFile, ExportRequest& output, Monitor& monitor) {
    Result run = readResult(runFile, monitor);
    output.rules.inputs.push_back(run.info.source);
    return run;
}

RowChoice rowsOfClusters(const SourceAddress& argument, const SourceInfo& source,
                         ExportRequest& output, const SourceOpener& open, Monitor& monitor) {
    const std::vector<int> clusters = parseClusters(argument);
    const Result run = readSparing(argument.file, output, monitor);
    const int k = run.shown.k();
    std::vector<bool> isChosen(k);
    for (const int cluster : clusters) {
        if (cluster < 0 || cluster >= k) {
            throw Error(formatText("{} has no cluster {}: with K = {} they are numbered 0 to {}.",
                                   argument.file, cluster, k, k - 1));
        }
        isChosen[cluster] = true;
    }
    checkSameRows(run, argument.file, source, open, monitor);
    const std::vector<std::int32_t> labels = run.info.sourceLabels(run.shown.labels);
    Rows rows;
    for (std::int64_t row = 0; row < source.rows; ++row) {
        if (labels[row] >= 0 && isChosen[labels[row]])
            rows.push_back(row);
    }
    return choiceOf(std::move(rows),
                    formatText("cluster{} {} of {}", clusters.size() > 1 ? "s" : "",
                               argument.dataset, fs::path(argument.file).filename().string()));
}

RowChoice rowsOfRun(const std::string& file, const SourceInfo& source, ExportRequest& output,
                    const SourceOpener& open, Monitor& monitor) {
    const Result run = readSparing(file, output, monitor);
    checkSameRows(run, file, source, open, monitor);
    if (const RowChoice& within = run.info.recipe.within)
        return within;
    Rows rows(run.info.rows());
    for (std::int64_t row = 0; row < run.info.rows(); ++row)
        rows[row] = run.info.sourceRow(row);
    return choiceOf(std::move(rows), "the rows of " + fs::path(file).filename().string());
}

Rows rowsListed(const Annotation& values, const std::string& name, const SourceInfo& source) {
    Rows rows(values.size());
    for (std::int64_t index = 0; index < values.size(); ++index) {
        const double number = values.number(index);
        if (!(number >= 0 && number < double(source.rows)) || number != std::floor(number)) {
            throw Error(formatText("{} holds '{}', which is no row of {}. Those are 0 to {}.", name,
                                   values.text(index), source.title(), source.rows - 1));
        }
        rows[index] = std::int64_t(number);
    }
    if (std::ssize(rows) > 2 && std::ranges::max(rows) <= 1) {
        if (std::ssize(rows) != source.rows) {
            throw Error(formatText("{} has a 0 or 1 for {}, but {} has {}.", name,
                                   formatCount(std::ssize(rows), "row"), source.title(),
                                   formatCount(source.rows)));
        }
        Rows marked;
        for (std::int64_t row = 0; row < source.rows; ++row) {
            if (rows[row] == 1)
                marked.push_back(row);
        }
        return marked;
    }
    std::ranges::sort(rows);
    if (const auto twice = std::ranges::adjacent_find(rows); twice != rows.end()) {
        throw Error(formatText("{} lists row {} twice. Give each row's number once or, for the "
                               "clusters of a run, use --within.",
                               name, *twice));
    }
    return rows;
}

} // namespace

RowChoice chosenRows(const SourceRequest& request, const SourceInfo& source, ExportRequest& output,
                     const SourceOpener& open, Monitor& monitor) {
    if (request.within.empty() && request.rows.empty())
        return {};
    SourceAddress address = splitArgument(request.within + request.rows);
    if (std::error_code absent; fs::equivalent(address.file, output.file, absent))
        throw Error(output.file + " names the rows. Choose another name for the output.");
    output.rules.inputs.push_back(
        {address.file, request.within.empty() && !address.dataset.empty() ? address.dataset : "/"});
    if (!request.within.empty())
        return rowsOfClusters(address, source, output, open, monitor);
    if (address.dataset.empty()) {
        const Catalogue catalogue = readCatalogue(address.file, monitor);
        if (catalogue.isRunFile)
            return rowsOfRun(address.file, source, output, open, monitor);
        if (std::ranges::count(catalogue.entries, "/source_rows", &CatalogueEntry::path) > 0)
            address.dataset = "/source_rows";
    }
    const Annotation values =
        readOneColumn(address, "row", "--rows " + address.file + ':', monitor);
    return choiceOf(rowsListed(values, request.rows, source),
                    "the list " + fs::path(address.file).filename().string());
}

} // namespace lloydscope::cli
