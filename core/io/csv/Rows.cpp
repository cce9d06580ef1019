#include "core/io/csv/Rows.h"

#include <algorithm>
#include <charconv>

namespace lloydscope::csv {
namespace {

constexpr std::int64_t mostKeptBytes = 6 << 20;

/// Integers that int64 cannot hold keep their digits as text.
Annotation integersOf(std::vector<std::string>& cells) {
    Annotation values;
    values.type = Annotation::Type::Integer;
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

Rows::Rows(const std::string& file, const std::string& dataset, const ReadOptions& reading,
           const Monitor& monitor)
    : m_file(file, reading.encoding),
      m_dialect(findDialect(m_file, reading.header)),
      m_monitor(monitor) {
    for (const auto& [column, length] : m_dialect.vectorLengths) {
        if (dataset == '/' + m_dialect.fieldName(column))
            m_dialect.matrix = column;
    }
    Survey survey =
        takeSurvey(m_file, m_dialect, std::numeric_limits<std::int64_t>::max(), monitor);
    m_columns = chooseColumns(m_file, m_dialect, survey);
    m_pieces = std::move(survey.pieces);
    describe().rows = survey.rows;
    std::ranges::copy_if(m_columns.list, std::back_inserter(m_features),
                         [](const Column& column) { return column.role == Column::Role::Feature; });
    describe().columns =
        m_dialect.matrix ? m_dialect.vectorLengths[*m_dialect.matrix] : int(m_features.size());
}

std::pair<std::size_t, std::size_t> Rows::piecesOf(std::int64_t first, std::int64_t count) const {
    if (first < 0 || count < 0 || count > info().rows - first)
        m_file.refuse("there are no such rows.");
    m_file.requireUnchanged();
    const auto begin = std::ranges::upper_bound(m_pieces, first, {}, &Piece::firstRow) - 1;
    const auto end =
        std::ranges::lower_bound(begin, m_pieces.end(), first + count, {}, &Piece::firstRow);
    return {begin - m_pieces.begin(), end - m_pieces.begin()};
}

template <typename Use>
void Rows::forEachRow(const Piece& piece, std::string_view text, std::int64_t end,
                      const Use& use) const {
    Splitter splitter(text, m_dialect.separator, piece.firstLine, m_dialect.width);
    Record record;
    for (std::int64_t row = piece.firstRow; row < std::min(end, piece.firstRow + piece.rows);) {
        if (!splitter.next(record))
            m_file.refuse("it has lost rows since it was opened. Open it again.");
        if (m_dialect.isRow(record))
            use(row++, record);
    }
}

template <typename T>
void Rows::readRows(std::int64_t first, std::int64_t count, T* values) {
    const std::pair range = piecesOf(first, count);
    inParallel(range.second - range.first, m_monitor, [&](std::size_t index) {
        const Piece& piece = m_pieces[range.first + index];
        forEachRow(piece, m_file.text(piece.begin, piece.end), first + count,
                   [&](std::int64_t row, const Record& record) {
                       if (row < first)
                           return;
                       T* value = values + (row - first) * info().columns;
                       if (m_dialect.matrix) {
                           CellVector vector = readVector(record.at(*m_dialect.matrix).raw);
                           vector.values.resize(info().columns, Reading().withPoint);
                           std::ranges::copy(vector.values, value);
                           return;
                       }
                       for (const Column& column : m_features)
                           *value++ = T(readCell(record.at(column.cell).raw).value(column.mark));
                   });
    });
}

void Rows::read(std::int64_t first, std::int64_t count, double* values) {
    readRows(first, count, values);
}

void Rows::read(std::int64_t first, std::int64_t count, float* values) {
    readRows(first, count, values);
}

const Record& Rows::recordOf(std::int64_t row) {
    const Piece& piece = std::ranges::upper_bound(m_pieces, row, {}, &Piece::firstRow)[-1];
    if (!m_kept.contains(&piece)) {
        m_monitor.throwIfCancelled();
        if (m_keptBytes > mostKeptBytes) {
            m_kept.clear();
            m_keptBytes = 0;
        }
        m_keptBytes += piece.end - piece.begin;
        auto split = std::make_unique<SplitPiece>(m_file.text(piece.begin, piece.end));
        forEachRow(piece, split->text, info().rows,
                   [&](std::int64_t, const Record& record) { split->rows.push_back(record); });
        m_kept[&piece] = std::move(split);
    }
    return m_kept[&piece]->rows[row - piece.firstRow];
}

Annotation Rows::readColumn(int column, std::int64_t first, std::int64_t count) {
    return m_dialect.matrix ? RowSource::readColumn(column, first, count)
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
    if (isFloat)
        return floats;
    return column.isText ? Annotation::fromTexts(texts) : integersOf(texts);
}

} // namespace lloydscope::csv
