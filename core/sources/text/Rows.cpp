#include "core/io/TypedRows.h"

#include "core/io/Catalogue.h"
#include "core/io/csv/Rows.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace lloydscope {
namespace {

/// An unquoted cell with the blanks around it, which reading drops.
std::string_view withItsBlanks(std::string_view cell, std::string_view line) {
    const char* begin = cell.data();
    const char* end = begin + cell.size();
    while (begin > line.data() && begin[-1] == ' ')
        --begin;
    while (end < line.data() + line.size() && *end == ' ')
        ++end;
    return {begin, end};
}

} // namespace

struct TypedRows::File {
    File(const std::string& name, const SourceInfo& source, const Monitor& monitor)
        : rows(csv::Survey(name, source.dataset, source.reading, monitor), monitor) {
        std::unordered_map<std::string, int> uses;
        for (const csv::Column& column : rows.survey().columns) {
            const bool namesRows = column.role == csv::Column::Role::RowNames;
            const std::string place = namesRows ? "names" : column.isText ? "text" : "number";
            keys.emplace_back(std::to_string(uses[':' + column.name]++) + ':' + column.name,
                              place + std::to_string(uses[place]++));
        }
    }

    /// By name as files are stacked, or else by place where a file has no names.
    void match(const std::vector<std::pair<std::string, std::string>>& wanted) {
        std::unordered_map<std::string, const csv::Column*> known;
        for (std::size_t index = 0; index < keys.size(); ++index)
            known[keys[index].first] = known[keys[index].second] = &rows.survey().columns[index];
        const bool hasNames = !rows.survey().dialect.names.empty();
        for (const auto& [name, place] : wanted)
            columns.push_back(known[hasNames && known.contains(name) ? name : place]);
    }

    csv::Rows rows;
    std::vector<std::pair<std::string, std::string>> keys;
    std::vector<const csv::Column*> columns; ///< One for each of the header's, or null.
    std::int64_t nextRow = 0;
};

bool TypedRows::suits(const SourceInfo& source) {
    const auto isText = [&](const std::string& file) { return isTextFile(file, source.reading); };
    return !source.file.empty() && source.reading.featureAxis.empty() && isText(source.file) &&
           std::ranges::all_of(source.moreFiles, isText);
}

TypedRows::TypedRows(const SourceInfo& source, const Monitor& monitor)
    : m_source(source),
      m_monitor(monitor),
      m_file(std::make_unique<File>(source.file, source, monitor)) {
    std::unordered_set<std::string> shared;
    for (const AnnotationInfo& annotation : source.annotations)
        shared.insert(annotation.name);
    std::vector<std::string> names = m_file->rows.survey().dialect.names;
    if (const std::string& first = m_file->rows.survey().dialect.firstName; first.starts_with('#'))
        names[0] = first;
    for (std::size_t index = 0; const csv::Column& column : m_file->rows.survey().columns) {
        if (column.role == csv::Column::Role::Feature || shared.contains(column.name)) {
            m_header.push_back(names.empty() ? column.name : names[column.cell]);
            m_keys.push_back(m_file->keys[index]);
            m_file->columns.push_back(&column);
        }
        ++index;
    }
    if (names.empty()) {
        for (auto& [name, place] : m_keys)
            name = place;
    }
}

TypedRows::~TypedRows() = default;

void TypedRows::next(const CellSink& take) {
    if (m_file->nextRow == m_file->rows.info().rows) {
        if (m_filesOpened == m_source.moreFiles.size())
            throw Error(m_source.title() + " has changed since it was opened. Open it again.");
        m_file = std::make_unique<File>(m_source.moreFiles[m_filesOpened++], m_source, m_monitor);
        m_file->match(m_keys);
    }
    const csv::Record& record = m_file->rows.recordOf(m_file->nextRow++);
    const bool keepsBlanks = m_file->rows.survey().dialect.separator != csv::blanks;
    for (const csv::Column* column : m_file->columns) {
        if (column == nullptr || column->cell >= record.cells.size()) {
            take("", true);
            continue;
        }
        const csv::Cell cell = record.cells[column->cell];
        // Only what starts with one of these can be mistaken for a formula.
        const bool isValue = !column->isText && (cell.raw.find_first_of("=+-@") == cell.raw.npos ||
                                                 !csv::readCellOrVector(cell.raw).isText());
        if (cell.isQuoted || !keepsBlanks)
            take(cell.unquoted(), isValue);
        else
            take(withItsBlanks(cell.raw, record.raw), isValue);
    }
}

} // namespace lloydscope
