#include "core/sources/JoinedAnnotations.h"

#include "core/base/Text.h"
#include "core/matrix/Matching.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/WholeAnnotation.h"
#include "core/sources/WrappedSource.h"
#include "core/sources/text/Lines.h"

#include <filesystem>
#include <unordered_map>
#include <unordered_set>

namespace lloydscope {
namespace {

struct JoinedColumn {
    AnnotationInfo info;
    AnnotationReader read;
};

/// A table, whichever of its columns are numbers.
struct JoinedTable {
    std::string title;
    std::int64_t rows = 0;
    std::vector<JoinedColumn> columns = {};
    std::optional<int> rowNames = {};
    std::vector<std::string> notes = {};
};

bool isTxt(const std::string& name) {
    return name.ends_with(".txt") || name.ends_with(".txt.gz") || name.ends_with(".txt.zst");
}

/// A .txt file with a line for each row has a text in each, whatever separators those hold.
std::optional<JoinedTable> asLines(const SourceAddress& address, std::int64_t rows,
                                   const Monitor& monitor) {
    const std::string& name = address.file;
    if (!isTxt(name))
        return std::nullopt;
    requireReadable(name);
    const auto walk = std::make_shared<csv::LineWalk>(name, address.reading.encoding);
    const auto starts = std::make_shared<std::vector<std::int64_t>>(1, walk->position());
    bool endsBlank = false;
    while (const std::optional<std::string_view> line = walk->next()) {
        monitor.throwIfCancelled();
        starts->push_back(walk->position());
        endsBlank = line->empty();
    }
    if (std::ssize(*starts) == rows + 2 && endsBlank)
        starts->pop_back();
    if (std::ssize(*starts) != rows + 1)
        return std::nullopt;
    const auto read = [walk, starts](std::int64_t first, std::int64_t count) {
        const std::string text = walk->file().text(starts->at(first), starts->at(first + count));
        walk->file().requireUnchanged();
        std::vector<std::string> lines;
        for (std::string_view rest = text; std::ssize(lines) < count;) {
            const std::string_view line = csv::takeLine(rest);
            lines.emplace_back(line.substr(0, line.find_last_not_of('\r') + 1));
        }
        return Annotation::fromTexts(lines);
    };
    return JoinedTable{name, rows, {{{"text"}, read}}};
}

JoinedTable openTable(SourceAddress address, const Monitor& monitor) {
    constexpr int mostNamed = 1000;
    constexpr int mostUnnamed = 16;
    const std::vector<std::string> files = withShards({&address.file, 1});
    address.file = files.front();
    address.moreFiles.assign(files.begin() + 1, files.end());
    address.reading.isForAnnotations = true;
    if (address.dataset.empty() && fileFormatOf(address.file).traits().hasDatasets) {
        Monitor quiet(&monitor);
        const Catalogue catalogue = readCatalogue(address.file, quiet);
        if (!catalogue.likeliest || !catalogue.likeliestIsObvious) {
            throw Error(formatText("{} has no one obvious table. Name it{}.", address.file,
                                   optionHint({"annotations", address.file + ":PATH"})));
        }
        address.dataset = catalogue.entries[*catalogue.likeliest].path;
    }
    const std::shared_ptr<RowSource> source =
        watched(openSource(address, monitor), SourceWatch(address));
    const SourceInfo& info = source->info();
    if (info.columns > (info.columnNames.empty() ? mostUnnamed : mostNamed)) {
        refuse(info, {formatText("has {}, which are too many for annotations",
                                 formatCount(info.columns, "column")),
                      "Choose a table of fewer."});
    }
    JoinedTable table{info.title(), info.rows, {}, info.rowNames, info.notes};
    for (int index = 0; index < std::ssize(info.annotations); ++index) {
        table.columns.push_back(
            {info.annotations[index], std::bind_front(&RowSource::readAnnotation, source, index)});
    }
    for (int column = 0; column < info.columns; ++column) {
        const std::string name =
            info.columns == 1 && info.columnNames.empty()
                ? std::filesystem::path(info.dataset == "/" ? info.file : info.dataset)
                      .stem()
                      .string()
                : info.columnName(column);
        table.columns.push_back(
            {{name, false}, std::bind_front(&RowSource::readColumn, source, column)});
    }
    if (isTxt(address.file) && table.columns.size() == 1) {
        table.notes.push_back(
            formatText("The first line of {} is read as the name of a column.", table.title));
    }
    return table;
}

/// Which of a table's rows belongs to each row of a source.
class Pairing {
public:
    /// Takes the column that it goes by out of the table, if the source has that too.
    Pairing(RowSource& source, JoinedTable& table, const Monitor& monitor) {
        const SourceInfo& own = source.info();
        if (pairByKey(source, table, monitor) || pairBySharedColumn(source, table, monitor))
            return;
        if (table.rows != own.rows) {
            throw Error(formatText(
                "{} has {} and {} has {}, and no names tell which are the same. Give "
                "both a column 'id'.",
                table.title, formatCount(table.rows, "row"), own.title(), formatCount(own.rows)));
        }
        if (own.rowNames)
            table.notes.push_back(table.title +
                                  " lacks the rows' names, so it is paired by place.");
    }

    /// Rows in another order are held in memory from their first use on.
    AnnotationReader inOrder(AnnotationReader read, std::int64_t rows,
                             const Monitor& monitor) const {
        if (!m_places)
            return read;
        return [read = std::move(read), rows, &monitor, places = m_places,
                whole = std::make_shared<Annotation>()](std::int64_t first, std::int64_t count) {
            if (whole->size() == 0)
                *whole = readWholeAnnotation(read, rows, monitor);
            return pickRows(*whole, std::span(*places).subspan(first, count));
        };
    }

private:
    static std::optional<int> columnNamed(const JoinedTable& table, const std::string& name) {
        const auto found = std::ranges::find(
            table.columns, name, [](const JoinedColumn& each) { return each.info.name; });
        return found == table.columns.end() ? std::nullopt
                                            : std::optional(int(found - table.columns.begin()));
    }

    /// The source's row names or, failing that, an annotation `id` that the table has too.
    static std::optional<int> ownKey(const SourceInfo& own, const JoinedTable& table) {
        const auto id = std::ranges::find(own.annotations, "id", &AnnotationInfo::name);
        return id != own.annotations.end() && columnNamed(table, "id")
                   ? int(id - own.annotations.begin())
                   : own.rowNames;
    }

    bool pairByKey(RowSource& source, JoinedTable& table, const Monitor& monitor) {
        const SourceInfo& own = source.info();
        const std::optional<int> ownNames = ownKey(own, table);
        if (!ownNames)
            return false;
        const std::string& ownName = own.annotations[*ownNames].name;
        const std::optional<int> same = columnNamed(table, ownName);
        const std::optional<int> key = same ? same : table.rowNames;
        if (!key)
            return false;
        const JoinedColumn& column = table.columns[*key];
        const auto ours = namesFrom(readWholeAnnotation(source, *ownNames, monitor));
        const auto theirs = namesFrom(readWholeAnnotation(column.read, table.rows, monitor));
        // An index that only counts one file's lines says nothing about another file.
        const bool isId = same && ownName == "id";
        const bool areNames =
            isId || (same ? !onlyCount(theirs) || key != table.rowNames
                          : !onlyCount(theirs) && (!onlyCount(ours) || column.info.name == "id"));
        if (ours == theirs || (areNames && pairByName(ours, theirs, table, monitor))) {
            if (m_places && !same) {
                table.notes.push_back(formatText("'{}' of {} is taken for the rows' '{}'.",
                                                 column.info.name, table.title, ownName));
            }
            table.columns.erase(table.columns.begin() + *key);
            return true;
        }
        if (isId || (areNames && same && !onlyCount(ours))) {
            throw Error(formatText(
                "No '{}' of {} is one of {}: they begin with '{}' and '{}'. Give both the "
                "same names or, to pair the rows by place, rename that column.",
                ownName, table.title, own.title(), theirs.front(), ours.front()));
        }
        return false;
    }

    /// By any other column that both have, such as `path`, if each row's value is its own and is in
    /// the table once. Their first rows rule out most columns.
    bool pairBySharedColumn(RowSource& source, JoinedTable& table, const Monitor& monitor) {
        const SourceInfo& own = source.info();
        const std::int64_t head = std::min({own.rows, table.rows, std::int64_t(1000)});
        for (int index = 0; index < std::ssize(own.annotations); ++index) {
            const std::optional<int> key = columnNamed(table, own.annotations[index].name);
            if (!key || index == own.rowNames)
                continue;
            const Annotation first = source.readAnnotation(index, 0, head);
            if (first.isFloat() || repeats(namesFrom(first)))
                continue;
            const auto ours = namesFrom(readWholeAnnotation(source, index, monitor));
            const auto theirs =
                namesFrom(readWholeAnnotation(table.columns[*key].read, table.rows, monitor));
            const std::unordered_set<std::string_view> known(theirs.begin(), theirs.end());
            if (known.size() == theirs.size() && !repeats(ours) &&
                std::ranges::all_of(ours, [&](const auto& name) { return known.contains(name); }) &&
                (ours == theirs || pairByName(ours, theirs, table, monitor))) {
                table.columns.erase(table.columns.begin() + *key);
                return true;
            }
        }
        return false;
    }

    static bool repeats(const std::vector<std::string>& names) {
        return std::unordered_set<std::string_view>(names.begin(), names.end()).size() <
               names.size();
    }

    /// False if no name is in both.
    bool pairByName(std::span<const std::string> ours, std::span<const std::string> theirs,
                    JoinedTable& table, const Monitor& monitor) {
        constexpr std::int64_t repeated = -2;
        std::unordered_map<std::string_view, std::int64_t> placeOf(theirs.size());
        for (std::int64_t place = 0; place < std::ssize(theirs); ++place) {
            monitor.throwIfCancelled();
            if (const auto [entry, isNew] = placeOf.emplace(theirs[place], place); !isNew)
                entry->second = repeated;
        }
        placeOf.erase("");
        std::vector<std::int64_t> places;
        std::vector<bool> isTaken(theirs.size());
        const std::string* twice = nullptr;
        for (const std::string& name : ours) {
            monitor.throwIfCancelled();
            const auto found = placeOf.find(name);
            if (places.emplace_back(found == placeOf.end() ? -1 : found->second) == repeated) {
                throw Error(formatText(
                    "{} has more than one row named '{}'. Give each row a name of its own.",
                    table.title, name));
            }
            if (const std::int64_t place = places.back(); place >= 0) {
                twice = twice == nullptr && isTaken[place] ? &name : twice;
                isTaken[place] = true;
            }
        }
        // Several rows may be parts of one document, but then the table is shorter.
        if (twice != nullptr && ours.size() == theirs.size()) {
            throw Error(formatText("The source has more than one row named '{}'. To pair the rows "
                                   "by place, rename that column in {}.",
                                   *twice, table.title));
        }
        if (twice != nullptr) {
            table.notes.push_back(formatText("Rows of one name, such as '{}', share a row of {}.",
                                             *twice, table.title));
        }
        const std::int64_t lacking = std::ranges::count(places, -1);
        if (lacking == std::ssize(ours))
            return false;
        if (lacking > 0) {
            table.notes.push_back(formatText("{} lacks {}, whose annotations from there are gaps.",
                                             table.title, formatCount(lacking, "row")));
        }
        m_places = std::make_shared<const std::vector<std::int64_t>>(std::move(places));
        return true;
    }

    /// -1 for a row that the table lacks. Null if the rows are in the same places.
    std::shared_ptr<const std::vector<std::int64_t>> m_places;
};

} // namespace

std::unique_ptr<RowSource> joinAnnotations(std::unique_ptr<RowSource> source, SourceAddress address,
                                           const Monitor& monitor) {
    SourceInfo& info = source->describe();
    info.reading.annotations =
        address.dataset.empty() ? address.file : address.file + ':' + address.dataset;
    if (!address.reading.header.empty())
        info.reading.header = address.reading.header;
    std::optional<JoinedTable> lines = asLines(address, info.rows, monitor);
    JoinedTable table = lines ? std::move(*lines) : openTable(std::move(address), monitor);
    const Pairing pairing(*source, table, monitor);
    for (JoinedColumn& column : table.columns) {
        std::string name = column.info.name;
        for (int number = 1; std::ranges::count(info.annotations, name, &AnnotationInfo::name) +
                                 std::ranges::count(info.columnNames, name) >
                             0;
             ++number)
            name = formatText("{}.{}", column.info.name, number);
        source->annotate({name, column.info.isText, info.columns},
                         pairing.inOrder(std::move(column.read), table.rows, monitor));
    }
    std::ranges::move(table.notes, std::back_inserter(info.notes));
    return source;
}

} // namespace lloydscope
