#include "core/sources/JoinedAnnotations.h"

#include "core/base/Text.h"
#include "core/matrix/Matching.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/WholeAnnotation.h"
#include "core/sources/WrappedSource.h"
#include "core/sources/text/Encoding.h"

#include <filesystem>
#include <unordered_map>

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

/// A .txt file with a line for each row has a text in each, whatever separators those hold.
std::optional<JoinedTable> asLines(const std::string& name, std::int64_t rows,
                                   const Monitor& monitor) {
    if (!name.ends_with(".txt") && !name.ends_with(".txt.gz") && !name.ends_with(".txt.zst"))
        return std::nullopt;
    requireReadable(name);
    const auto file = std::make_shared<csv::TextFile>(name, "");
    const auto starts = std::make_shared<std::vector<std::int64_t>>(1, file->start());
    std::int64_t end = file->start();
    for (std::int64_t begin = end; (end = file->reach(begin + (1 << 20))) > begin; begin = end) {
        monitor.throwIfCancelled();
        const std::string bytes = file->bytes(begin, end);
        for (std::size_t at = 0; (at = bytes.find('\n', at)) != bytes.npos;)
            starts->push_back(begin + std::int64_t(++at));
    }
    if (starts->back() < end)
        starts->push_back(end);
    if (std::ssize(*starts) != rows + 1)
        return std::nullopt;
    const auto read = [file, starts](std::int64_t first, std::int64_t count) {
        const std::string text = file->text(starts->at(first), starts->at(first + count));
        file->requireUnchanged();
        std::vector<std::string> lines;
        for (std::int64_t row = first; row < first + count; ++row) {
            std::string& line = lines.emplace_back(text, (*starts)[row] - (*starts)[first],
                                                   (*starts)[row + 1] - (*starts)[row]);
            line.resize(line.find_last_not_of("\r\n") + 1);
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
    return table;
}

/// Which of a table's rows belongs to each row of a source.
class Pairing {
public:
    /// Takes the column that it goes by out of the table, if the source has that too.
    Pairing(RowSource& source, JoinedTable& table, const Monitor& monitor) {
        const SourceInfo& own = source.info();
        const std::optional<int> ownNames = ownKey(own, table);
        std::optional<int> key =
            ownNames ? columnNamed(table, own.annotations[*ownNames].name) : std::nullopt;
        key = key ? key : table.rowNames;
        if (ownNames && key) {
            const JoinedColumn& column = table.columns[*key];
            const bool isSameColumn = column.info.name == own.annotations[*ownNames].name;
            const auto ours = namesFrom(readWholeAnnotation(source, *ownNames, monitor));
            const auto theirs = namesFrom(readWholeAnnotation(column.read, table.rows, monitor));
            // An index that only counts the table's lines says nothing about another file.
            const bool areNames = !onlyCount(theirs) || (isSameColumn && key != table.rowNames) ||
                                  column.info.name == "id";
            if (ours == theirs || (areNames && pairByName(ours, theirs, table, monitor))) {
                table.columns.erase(table.columns.begin() + *key);
                return;
            }
            if (areNames && isSameColumn && !onlyCount(ours)) {
                throw Error(formatText(
                    "No '{}' of {} is one of {}: they begin with '{}' and '{}'. Give both the "
                    "same names or, to pair the rows by place, rename that column.",
                    column.info.name, table.title, own.title(), theirs.front(), ours.front()));
            }
        }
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
        for (const std::string& name : ours) {
            monitor.throwIfCancelled();
            const auto found = placeOf.find(name);
            if (places.emplace_back(found == placeOf.end() ? -1 : found->second) == repeated) {
                throw Error(formatText(
                    "{} has more than one row named '{}'. Give each row a name of its own.",
                    table.title, name));
            }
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
    std::optional<JoinedTable> lines = asLines(address.file, info.rows, monitor);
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
