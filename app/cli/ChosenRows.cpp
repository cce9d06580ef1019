#include "app/cli/ChosenRows.h"

#include "app/cli/ChooseDataset.h"
#include "app/cli/NamedArray.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <numeric>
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

/// The rows of a run on the same file are that file's rows only while it has not changed.
void checkSameRows(const Result& run, const std::string& runFile, const SourceInfo& source,
                   const SourceOpener& open, Monitor& monitor) {
    if (std::error_code absent; !fs::equivalent(run.info.source.file, source.file, absent))
        return;
    try {
        // The run may be older than the options that the file needs.
        DatasetInfo info = run.info;
        const ReadOptions needed{.encoding = source.reading.encoding,
                                 .sparseFormat = source.reading.sparseFormat};
        const bool isReadAnew = info.source.reading.with(needed) != info.source.reading;
        if (isReadAnew)
            readSourceAs(info, needed, monitor);
        requireUnchanged(info, open, monitor, isReadAnew ? nullptr : run.details.get());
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

/// Finds the rows that other files name among those of a source.
class RowFinder {
public:
    RowFinder(RowSource& source, ExportRequest& output, const SourceOpener& open,
              std::vector<std::string>& warnings, Monitor& monitor)
        : m_source(source),
          m_output(output),
          m_open(open),
          m_warnings(warnings),
          m_monitor(monitor) {}

    RowChoice inClusters(const SourceAddress& argument) {
        const std::vector<int> clusters = parseClusters(argument);
        const Result run = readRun(argument.file);
        const int k = run.shown.k();
        std::vector<bool> isChosen(k);
        for (const int cluster : clusters) {
            if (cluster < 0 || cluster >= k) {
                throw Error(
                    formatText("{} has no cluster {}: with K = {} they are numbered 0 to {}.",
                               argument.file, cluster, k, k - 1));
            }
            isChosen[cluster] = true;
        }
        Rows rows;
        for (std::int64_t row = 0; row < run.info.rows(); ++row) {
            if (isChosen[run.shown.labels[row]])
                rows.push_back(run.info.sourceRow(row));
        }
        return choiceOf(fromRun(std::move(rows), run, argument.file),
                        formatText("cluster{} {} of {}", clusters.size() > 1 ? "s" : "",
                                   argument.dataset, fs::path(argument.file).filename().string()));
    }

    RowChoice inRun(const std::string& file) {
        const Result run = readRun(file);
        RowChoice choice = run.info.recipe.within;
        if (choice) {
            choice.rows = choiceOf(fromRun(*choice.rows, run, file), choice.title).rows;
            return choice;
        }
        Rows rows(run.info.rows());
        for (std::int64_t row = 0; row < run.info.rows(); ++row)
            rows[row] = run.info.sourceRow(row);
        return choiceOf(fromRun(std::move(rows), run, file),
                        "the rows of " + fs::path(file).filename().string());
    }

    /// The list has rows' numbers, or a 0 or 1 for each row.
    RowChoice inList(const OneColumn& list, const std::string& file, const std::string& name) {
        const std::string title = "the list " + fs::path(file).filename().string();
        Rows rows = wholeNumbers(list.values, name);
        if (std::ssize(rows) > 2 && std::ranges::max(rows) <= 1) {
            Rows marked;
            for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
                if (rows[row] == 1)
                    marked.push_back(row);
            }
            return choiceOf(inSource(std::move(marked), list.rows), title);
        }
        const SourceInfo& source = m_source.info();
        if (source.rowNames && !onlyCount(list.rows.names) && !list.rows.numbers.empty()) {
            std::iota(rows.begin(), rows.end(), 0);
            return choiceOf(inSource(std::move(rows), list.rows), title);
        }
        std::ranges::sort(rows);
        if (!rows.empty() && rows.back() >= source.rows) {
            throw Error(formatText("{} holds '{}', which is no row of {}. Those are 0 to {}.", name,
                                   rows.back(), source.title(), source.rows - 1));
        }
        if (const auto twice = std::ranges::adjacent_find(rows); twice != rows.end()) {
            throw Error(formatText("{} lists row {} twice. Give each row's number once or, for the "
                                   "clusters of a run, use --within.",
                                   name, *twice));
        }
        return choiceOf(std::move(rows), title);
    }

private:
    /// Keeps the output from replacing that run's source.
    Result readRun(const std::string& file) {
        Result run = readResult(file, m_monitor);
        m_output.rules.inputs.push_back(run.info.source);
        return run;
    }

    Rows wholeNumbers(const Annotation& values, const std::string& name) const {
        Rows numbers(values.size());
        for (std::int64_t index = 0; index < values.size(); ++index) {
            const double number = values.number(index);
            if (!(number >= 0 && number < 0x1p53) || number != std::floor(number)) {
                throw Error(formatText("{} holds '{}', which is no row of {}. Those are 0 to {}.",
                                       name, values.text(index), m_source.info().title(),
                                       m_source.info().rows - 1));
            }
            numbers[index] = std::int64_t(number);
        }
        return numbers;
    }

    Rows fromRun(Rows rows, const Result& run, const std::string& file) {
        const SourceInfo& source = m_source.info();
        checkSameRows(run, file, source, m_open, m_monitor);
        std::error_code absent;
        const bool isSameFile = fs::equivalent(run.info.source.file, source.file, absent);
        if (isSameFile && run.info.source.dataset == source.dataset &&
            run.info.source.moreFiles == source.moreFiles &&
            run.info.source.reading.featureAxis == source.reading.featureAxis &&
            run.info.source.rows == source.rows)
            return rows;
        const RowList list = rowsOf(run, file);
        if (!isSameFile && onlyCount(list.names) && list.count == source.rows &&
            onlyCount(rowsOf(m_source, m_monitor).names)) {
            m_warnings.push_back(formatText("{} is a run on another file, and no column names each "
                                            "row of both. So the rows are paired by place.",
                                            file));
        }
        return inSource(std::move(rows), list);
    }

    /// Turns ascending rows of `list` into those of the source.
    Rows inSource(Rows rows, const RowList& list) {
        const Rows places = matchRows(rowsOf(m_source, m_monitor), list, m_warnings);
        if (places.empty())
            return rows;
        for (std::int64_t& row : rows)
            row = places[row];
        if (const auto lacking = std::int64_t(std::erase(rows, -1)); lacking > 0) {
            m_warnings.push_back(formatText("{} lacks {} of those that {} chooses.",
                                            m_source.info().title(), formatCount(lacking, "row"),
                                            list.title));
        }
        std::ranges::sort(rows);
        return rows;
    }

    RowSource& m_source;
    ExportRequest& m_output;
    const SourceOpener& m_open;
    std::vector<std::string>& m_warnings;
    Monitor& m_monitor;
};

} // namespace

RowChoice chosenRows(const SourceRequest& request, RowSource& source, ExportRequest& output,
                     const SourceOpener& open, std::vector<std::string>& warnings,
                     Monitor& monitor) {
    if (request.within.empty() && request.rows.empty())
        return {};
    SourceAddress address = splitArgument(request.within + request.rows);
    if (std::error_code absent; fs::equivalent(address.file, output.file, absent))
        throw Error(output.file + " names the rows. Choose another name for the output.");
    output.rules.inputs.push_back(
        {address.file, request.within.empty() && !address.dataset.empty() ? address.dataset : "/"});
    RowFinder finder(source, output, open, warnings, monitor);
    if (!request.within.empty())
        return finder.inClusters(address);
    const std::string howToName = "--rows " + address.file + ':';
    if (address.dataset.empty()) {
        const Catalogue catalogue = readCatalogue(address.file, monitor);
        if (catalogue.isRunFile)
            return finder.inRun(address.file);
        if (std::ranges::count(catalogue.entries, "/source_rows", &CatalogueEntry::path) > 0) {
            // An export of rows has their names beside its values.
            OneColumn list =
                readOneColumn({address.file, "/source_rows"}, "row", howToName, monitor);
            const auto values =
                openSource({address.file, chooseDataset(catalogue, howToName)}, monitor);
            if (RowList named = rowsOf(*values, monitor); named.count == list.rows.count)
                list.rows.names = std::move(named.names);
            list.rows.numbers = asRowNumbers(list.values);
            return finder.inList(list, address.file, request.rows);
        }
    }
    return finder.inList(readOneColumn(address, "row", howToName, monitor), address.file,
                         request.rows);
}

} // namespace lloydscope::cli
