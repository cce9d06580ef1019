#include "core/pipeline/ChosenRows.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/pipeline/Opening.h"
#include "core/sources/WholeAnnotation.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <utility>

namespace lloydscope {
namespace {

using RowNumbers = std::vector<std::int64_t>;

Annotation wholeColumn(RowSource& source, int column, const Monitor& monitor) {
    const auto read = [&](std::int64_t first, std::int64_t count) {
        return source.readColumn(column, first, count);
    };
    return readWholeAnnotation(read, source.info().rows, monitor);
}

/// The column or the annotation of this name; empty if there is none.
Annotation valuesNamed(RowSource& source, const std::string& name, const Monitor& monitor) {
    const SourceInfo& info = source.info();
    if (const auto found = std::ranges::find(info.columnNames, name);
        found != info.columnNames.end())
        return wholeColumn(source, int(found - info.columnNames.begin()), monitor);
    const auto found = std::ranges::find(info.annotations, name, &AnnotationInfo::name);
    return found == info.annotations.end()
               ? Annotation()
               : readWholeAnnotation(source, int(found - info.annotations.begin()), monitor);
}

/// The values up to the first one that cannot be a row's number.
RowNumbers leadingRowNumbers(const Annotation& values) {
    RowNumbers numbers;
    for (std::int64_t index = 0; index < values.size(); ++index) {
        const double number = values.number(index);
        if (!(number >= 0 && number < 0x1p53) || number != std::floor(number))
            break;
        numbers.push_back(std::int64_t(number));
    }
    return numbers;
}

/// Empty unless the values are the numbers of distinct rows. Those of an image's pixels repeat.
RowNumbers distinctRowNumbers(const Annotation& values) {
    RowNumbers numbers = leadingRowNumbers(values);
    RowNumbers sorted = numbers;
    std::ranges::sort(sorted);
    if (std::ssize(numbers) < values.size() || std::ranges::adjacent_find(sorted) != sorted.end())
        numbers.clear();
    return numbers;
}

/// Finds the rows that one file names among those of a source.
class RowFinder {
public:
    RowFinder(const SourceAddress& list, RowSource& source, WriteRules& rules,
              std::vector<std::string>& warnings, const Context& context)
        : m_list(list),
          m_fileName(std::filesystem::path(list.file).filename()),
          m_source(source),
          m_rules(rules),
          m_warnings(warnings),
          m_context(context) {}

    RowChoice inClusters(std::span<const int> clusters) {
        const Result run = readRun();
        const int k = run.shown.k();
        std::string numbers;
        for (const int cluster : clusters) {
            if (cluster < 0 || cluster >= k) {
                throw Error(
                    formatText("{} has no cluster {}: with K = {} they are numbered 0 to {}.",
                               m_list.file, cluster, k, k - 1));
            }
            numbers += formatText("{}{}", numbers.empty() ? "" : ",", cluster);
        }
        const std::string title =
            formatText("cluster{} {} of {}", clusters.size() > 1 ? "s" : "", numbers, m_fileName);
        return withRows({nullptr, title},
                        fromRun(rowsInClusters(run.info, run.shown, clusters), run));
    }

    RowChoice inFile() {
        Monitor& monitor = m_context.monitor;
        const std::string& file = m_list.file;
        const OptionHint howToName{"rows", file + ':'};
        if (!m_list.dataset.empty())
            return inList(readOneColumn(m_list, "row", howToName, monitor));
        const Catalogue catalogue = readCatalogue(file, monitor);
        if (catalogue.isRunFile)
            return inRun();
        if (std::ranges::count(catalogue.entries, "/source_rows", &CatalogueEntry::path) == 0)
            return inList(readOneColumn(m_list, "row", howToName, monitor));

        // An export of rows has their names beside its values.
        OneColumn list = readOneColumn({file, "/source_rows"}, "row", howToName, monitor);
        const auto values = openSource({file, obviousDataset(catalogue, howToName)}, monitor);
        if (RowList named = rowsOf(*values, monitor); named.count == list.rows.count)
            list.rows.names = std::move(named.names);
        list.rows.numbers = distinctRowNumbers(list.values);
        return inList(list);
    }

private:
    /// Keeps the output from replacing that run's source.
    Result readRun() {
        Result run = readResult(m_list.file, m_context.monitor);
        m_rules.inputs.push_back(run.info.source);
        return run;
    }

    RowChoice inRun() {
        const Result run = readRun();
        if (const RowChoice& within = run.info.recipe.within)
            return withRows(within, fromRun(*within.rows, run));
        RowNumbers rows(run.info.rows());
        for (std::int64_t row = 0; row < run.info.rows(); ++row)
            rows[row] = run.info.sourceRow(row);
        return withRows({nullptr, "the rows of " + m_fileName}, fromRun(std::move(rows), run));
    }

    /// The list has rows' numbers, or a 0 or 1 for each row.
    RowChoice inList(const OneColumn& list) {
        const SourceInfo& source = m_source.info();
        const auto noRow = [&](const std::string& value) {
            return Error(formatText("{} holds '{}', which is no row of {}. Those are 0 to {}.",
                                    fileAndPath(m_list), value, source.title(), source.rows - 1));
        };
        const RowChoice choice{nullptr, "the list " + m_fileName};
        RowNumbers rows = leadingRowNumbers(list.values);
        if (std::ssize(rows) < list.values.size())
            throw noRow(list.values.text(std::ssize(rows)));
        if (std::ssize(rows) > 2 && std::ranges::max(rows) <= 1) {
            RowNumbers marked;
            for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
                if (rows[row] == 1)
                    marked.push_back(row);
            }
            return withRows(choice, inSource(std::move(marked), list.rows, ownRows()));
        }
        if (source.rowNames && !onlyCount(list.rows.names) && !list.rows.numbers.empty()) {
            std::iota(rows.begin(), rows.end(), 0);
            return withRows(choice, inSource(std::move(rows), list.rows, ownRows()));
        }
        std::ranges::sort(rows);
        if (!rows.empty() && rows.back() >= source.rows)
            throw noRow(std::to_string(rows.back()));
        if (const auto twice = std::ranges::adjacent_find(rows); twice != rows.end()) {
            throw Error(formatText("{} lists row {} twice. Give each row's number once, or choose "
                                   "the clusters of a run ⟦option within⟧.",
                                   fileAndPath(m_list), *twice));
        }
        return withRows(choice, std::move(rows));
    }

    /// Turns ascending rows of a run's source into those of this one.
    RowNumbers fromRun(RowNumbers rows, const Result& run) {
        const SourceInfo& source = m_source.info();
        const SourceInfo& earlier = run.info.source;
        const bool isOnSameFile = isSameFile(earlier.file, source.file);
        if (isOnSameFile) {
            requireUnchangedSince(run);
            if (earlier.dataset == source.dataset && earlier.moreFiles == source.moreFiles &&
                earlier.reading.featureAxis == source.reading.featureAxis &&
                earlier.rows == source.rows)
                return rows;
        }
        const RowList list = rowsOf(run.info, run.details.get(), m_list.file);
        const RowList own = ownRows();
        if (!isOnSameFile && list.count == own.count && onlyCount(list.names) &&
            onlyCount(own.names)) {
            m_warnings.push_back(formatText("{} is a run on another file, and no column names each "
                                            "row of both. So the rows are paired by place.",
                                            m_list.file));
        }
        return inSource(std::move(rows), list, own);
    }

    void requireUnchangedSince(const Result& run) const {
        // The run may be older than the options that the file needs.
        const ReadOptions& reading = m_source.info().reading;
        const ReadOptions needed{.encoding = reading.encoding,
                                 .sparseFormat = reading.sparseFormat};
        DatasetInfo info = run.info;
        const bool isReadAnew = info.source.reading.with(needed) != info.source.reading;
        if (isReadAnew)
            tryToReadAs(info, needed, m_context.monitor);
        requireSameRows(info, m_list.file, "Make it again.", m_context.opener(), m_context.monitor,
                        isReadAnew ? nullptr : run.details.get());
    }

    RowList ownRows() const { return rowsOf(m_source, m_context.monitor); }

    /// Turns ascending rows of `list` into those of the source, whose rows are `own`.
    RowNumbers inSource(RowNumbers rows, const RowList& list, const RowList& own) {
        const RowNumbers places = matchRows(own, list, m_warnings);
        if (places.empty())
            return rows;
        for (std::int64_t& row : rows)
            row = places[row];
        if (const auto lacking = std::int64_t(std::erase(rows, -1)); lacking > 0) {
            m_warnings.push_back(formatText("{} lacks {} of those that {} chooses.", own.title,
                                            formatCount(lacking, "row"), list.title));
        }
        std::ranges::sort(rows);
        return rows;
    }

    const SourceAddress& m_list;
    std::string m_fileName;
    RowSource& m_source;
    WriteRules& m_rules;
    std::vector<std::string>& m_warnings;
    const Context& m_context;
};

} // namespace

RowList rowsOf(RowSource& source, const Monitor& monitor) {
    const SourceInfo& info = source.info();
    RowList rows{info.title(), info.rows};
    if (info.rowNames)
        rows.names = namesFrom(readWholeAnnotation(source, *info.rowNames, monitor));
    return rows;
}

RowList rowsOf(const DatasetInfo& dataset, const RunDetails* details, const std::string& title) {
    RowList rows{title, dataset.source.rows};
    if (details != nullptr && details->rowNames)
        rows.names = namesFrom(*details->rowNames);
    return rows;
}

bool pairLabels(Labelling& labelling, const RowList& other, const RowList& own,
                std::vector<std::string>& warnings) {
    const RowNumbers places = matchRows(own, other, warnings);
    labelling.labels = labelsInOrder(std::move(labelling.labels), places, own.count);
    return places.empty();
}

OneColumn readOneColumn(SourceAddress address, std::string column, const OptionHint& howToName,
                        Monitor& monitor) {
    const bool isNamed =
        !address.dataset.empty() && address.dataset != "/" && isTextFile(address.file);
    if (isNamed)
        column = std::exchange(address.dataset, "/");
    if (address.dataset.empty())
        address.dataset = obviousDataset(readCatalogue(address.file, monitor), howToName);
    const std::unique_ptr<RowSource> source = openSource(address, monitor);
    const SourceInfo& info = source->info();
    Annotation values = valuesNamed(*source, column, monitor);
    if (values.size() == 0 && (info.columns > 1 || isNamed)) {
        throw Error(formatText("{} has {}, and none is named '{}'. Give a single column.",
                               info.title(), formatCount(info.columns, "column"), column));
    }
    RowList rows{info.title(), info.rows};
    rows.numbers = column == "row" ? distinctRowNumbers(values)
                                   : distinctRowNumbers(valuesNamed(*source, "row", monitor));
    if (!rows.numbers.empty())
        rows.names = namesFrom(valuesNamed(*source, "name", monitor));
    if (rows.names.empty())
        rows.names = rowsOf(*source, monitor).names;
    return {values.size() > 0 ? std::move(values) : wholeColumn(*source, 0, monitor),
            std::move(rows)};
}

std::vector<std::int64_t> rowsInClusters(const DatasetInfo& dataset, const Snapshot& shown,
                                         std::span<const int> clusters) {
    std::vector<bool> isChosen(shown.k());
    for (const int cluster : clusters) {
        if (cluster >= 0 && cluster < shown.k())
            isChosen[cluster] = true;
    }
    RowNumbers rows;
    for (std::int64_t row = 0; row < std::ssize(shown.labels); ++row) {
        if (isChosen[shown.labels[row]])
            rows.push_back(dataset.sourceRow(row));
    }
    return rows;
}

RowChoice withRows(RowChoice choice, std::vector<std::int64_t> rows) {
    if (rows.empty())
        throw Error("There is no row in " + choice.title + ", and so nothing to cluster.");
    choice.rows = std::make_shared<const RowNumbers>(std::move(rows));
    return choice;
}

void requireSameRows(const DatasetInfo& read, const std::string& rows, const std::string& remedy,
                     const SourceOpener& open, Monitor& monitor, const RunDetails* stored) {
    try {
        requireUnchanged(read, open, monitor, stored);
    } catch (const SourceLost& loss) {
        throw Error(formatText("{} So the rows of {} may no longer be the same. {}", loss.what(),
                               rows, remedy));
    }
}

RowChoice chooseRows(const RowRequest& request, RowSource& source, ExportRequest& output,
                     std::vector<std::string>& warnings, const Context& context) {
    const SourceAddress& list = request.list;
    if (list.file.empty())
        return {};
    if (isSameFile(list.file, output.file))
        throw Error(output.file + " names the rows. Choose another name for the output.");
    output.rules.inputs.push_back({list.file, list.dataset.empty() ? "/" : list.dataset});
    RowFinder finder(list, source, output.rules, warnings, context);
    return request.clusters.empty() ? finder.inFile() : finder.inClusters(request.clusters);
}

} // namespace lloydscope
