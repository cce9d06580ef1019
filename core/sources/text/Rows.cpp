#include "core/sources/text/Rows.h"

#include "core/base/Parallel.h"
#include "core/sources/Sources.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

namespace lloydscope::csv {
namespace {

constexpr std::int64_t mostKeptBytes = 4 << 20;

/// Integers that int64 cannot hold keep their digits as text.
Annotation integersOf(std::vector<std::string>& cells) {
    Annotation values{Annotation::Type::Integer, {}, {}, {}};
    bool fits = true;
    for (std::string& cell : cells) {
        std::int64_t& value = values.codes.emplace_back(Annotation::missing);
        const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
        fits &= error != std::errc::result_out_of_range;
        if (error == std::errc::invalid_argument || end != cell.data() + cell.size()) {
            value = Annotation::missing;
            cell.clear();
        }
    }
    return fits ? values : Annotation::fromTexts(cells);
}

} // namespace

Rows::Rows(TableScan scan, const Monitor& monitor) : m_scan(std::move(scan)), m_monitor(monitor) {
    std::ranges::copy_if(m_scan.columns, std::back_inserter(m_features),
                         [](const Column& column) { return column.role == Column::Role::Feature; });
    describe().rows = m_scan.rows;
    describe().columns = m_scan.features;
}

std::span<const Piece> Rows::piecesOf(std::int64_t first, std::int64_t count) const {
    requireRows(first, count);
    m_scan.file.requireUnchanged();
    const std::vector<Piece>& all = m_scan.pieces;
    const auto begin = std::ranges::upper_bound(all, first, {}, &Piece::firstRow) - 1;
    return {begin, std::ranges::lower_bound(begin, all.end(), first + count, {}, &Piece::firstRow)};
}

void Rows::forEachRow(const Piece& piece, std::string_view text, std::int64_t end,
                      const std::function<void(std::int64_t, const Record&)>& use) const {
    Splitter splitter(text, m_scan.dialect.separator, piece.firstLine, m_scan.dialect.width);
    Record record;
    for (std::int64_t row = piece.firstRow; row < std::min(end, piece.firstRow + piece.rows);) {
        if (!splitter.next(record))
            m_scan.file.refuse("it has lost rows since it was opened. Open it again.");
        if (m_scan.dialect.isRow(record))
            use(row++, record);
    }
}

template <typename T>
void Rows::fill(std::int64_t first, std::int64_t count, T* values) {
    const auto fillRow = [&](std::int64_t row, const Record& record) {
        if (row >= first && m_scan.matrix) {
            CellVector vector = readVector(record.at(*m_scan.matrix).raw);
            vector.values.resize(info().columns, CellValue().withPoint);
            std::ranges::copy(vector.values, values + (row - first) * info().columns);
        } else if (row >= first) {
            for (T* value = values + (row - first) * info().columns;
                 const Column& column : m_features)
                *value++ = T(readCell(record.at(column.cell).raw).value(column.mark));
        }
    };
    const std::span<const Piece> pieces = piecesOf(first, count);
    parallelFor(std::ssize(pieces), [&](std::int64_t index) {
        m_monitor.throwIfCancelled();
        const Piece& piece = pieces[index];
        forEachRow(piece, m_scan.file.text(piece.begin, piece.end), first + count, fillRow);
    });
}

void Rows::read(std::int64_t first, std::int64_t count, double* values) {
    fill(first, count, values);
}

void Rows::read(std::int64_t first, std::int64_t count, float* values) {
    fill(first, count, values);
}

const Record& Rows::recordOf(std::int64_t row) {
    const Piece& piece = std::ranges::upper_bound(m_scan.pieces, row, {}, &Piece::firstRow)[-1];
    if (!m_kept.contains(&piece)) {
        m_monitor.throwIfCancelled();
        // Only pieces near the new one stay.
        std::erase_if(m_kept, [&](const auto& kept) {
            return std::abs(kept.first->begin - piece.begin) > mostKeptBytes;
        });
        auto split = std::make_unique<SplitPiece>(m_scan.file.text(piece.begin, piece.end));
        forEachRow(piece, split->text, info().rows,
                   [&](std::int64_t, const Record& record) { split->rows.push_back(record); });
        m_kept[&piece] = std::move(split);
    }
    return m_kept[&piece]->rows[row - piece.firstRow];
}

Annotation Rows::readColumn(int column, std::int64_t first, std::int64_t count) {
    return m_scan.matrix ? RowSource::readColumn(column, first, count)
                         : readCells(m_features.at(column), first, count);
}

Annotation Rows::readCells(const Column& column, std::int64_t first, std::int64_t count) {
    piecesOf(first, count);
    const bool isFloat = !column.isText && !column.isInteger;
    Annotation floats;
    std::vector<std::string> texts;
    for (std::int64_t row = first; row < first + count; ++row) {
        const Cell cell = recordOf(row).at(column.cell);
        if (isFloat)
            floats.numbers.push_back(readCell(cell.raw).value(column.mark));
        else
            texts.push_back(cell.text());
    }
    return isFloat ? floats : column.isText ? Annotation::fromTexts(texts) : integersOf(texts);
}

} // namespace lloydscope::csv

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
        : rows(csv::TableScan(name, source.dataset, source.reading, monitor), monitor) {
        std::unordered_map<std::string, int> uses;
        for (const csv::Column& column : rows.scan().columns) {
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
            known[keys[index].first] = known[keys[index].second] = &rows.scan().columns[index];
        const bool hasNames = !rows.scan().dialect.names.empty();
        for (const auto& [name, place] : wanted)
            columns.push_back(known[hasNames && known.contains(name) ? name : place]);
    }

    csv::Rows rows;
    std::vector<std::pair<std::string, std::string>> keys;
    std::vector<const csv::Column*> columns; ///< One for each of the header's, or null.
    std::int64_t nextRow = 0;
};

bool TypedRows::suits(const SourceInfo& source) {
    return !source.file.empty() && source.reading.featureAxis.empty() &&
           source.reading.annotations.empty() && isTextFile(source.file) &&
           std::ranges::all_of(source.moreFiles, isTextFile);
}

TypedRows::TypedRows(const SourceInfo& source, const Monitor& monitor)
    : m_source(source),
      m_monitor(monitor),
      m_file(std::make_unique<File>(source.file, source, monitor)) {
    std::unordered_set<std::string> shared;
    for (const AnnotationInfo& annotation : source.annotations)
        shared.insert(annotation.name);
    std::vector<std::string> names = m_file->rows.scan().dialect.names;
    if (const std::string& first = m_file->rows.scan().dialect.firstName; first.starts_with('#'))
        names[0] = first;
    for (std::size_t index = 0; const csv::Column& column : m_file->rows.scan().columns) {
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
    const bool keepsBlanks = m_file->rows.scan().dialect.separator != csv::blanks;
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
