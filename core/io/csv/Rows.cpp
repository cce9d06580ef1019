#include "core/io/csv/Rows.h"

#include "core/io/csv/InParallel.h"

#include <algorithm>
#include <charconv>

namespace lloydscope::csv {
namespace {

constexpr std::int64_t mostKeptBytes = 12 << 20;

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

Rows::Rows(TextFile file, Dialect dialect, std::vector<Piece> pieces, const Columns& columns,
           const Monitor& monitor)
    : m_file(std::move(file)),
      m_dialect(std::move(dialect)),
      m_pieces(std::move(pieces)),
      m_monitor(monitor) {
    for (const Column& column : columns.list) {
        if (column.role == Column::Role::Feature)
            m_features.push_back(column);
    }
    describe().rows = m_pieces.back().firstRow + m_pieces.back().rows;
    describe().columns = int(m_features.size());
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
    Splitter splitter(text, m_dialect.separator, piece.firstLine);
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

std::shared_ptr<const Rows::Cells> Rows::cellsOf(std::size_t piece) {
    if (const auto kept = m_kept.find(piece); kept != m_kept.end())
        return kept->second;
    auto split = std::make_shared<Cells>();
    split->text = m_file.text(m_pieces[piece].begin, m_pieces[piece].end);
    split->rowStarts = {0};
    forEachRow(m_pieces[piece], split->text, info().rows, [&](std::int64_t, const Record& record) {
        split->cells.insert(split->cells.end(), record.cells.begin(), record.cells.end());
        split->rowStarts.push_back(split->cells.size());
    });
    return split;
}

Annotation Rows::readColumn(int column, std::int64_t first, std::int64_t count) {
    return readCells(m_features.at(column), first, count);
}

Annotation Rows::readCells(const Column& column, std::int64_t first, std::int64_t count) {
    const std::pair range = piecesOf(first, count);
    std::erase_if(m_kept, [&](const auto& kept) {
        return kept.first < range.first || kept.first >= range.second;
    });
    const bool keeps =
        range.first < range.second &&
        m_pieces[range.second - 1].begin - m_pieces[range.first].begin < mostKeptBytes;
    const bool isFloat = !column.isText && !column.isInteger;
    Annotation floats;
    floats.numbers.resize(isFloat ? count : 0);
    std::vector<std::string> texts(isFloat ? 0 : count);
    for (std::size_t index = range.first; index < range.second; ++index) {
        m_monitor.throwIfCancelled();
        const Piece& piece = m_pieces[index];
        const std::shared_ptr<const Cells> split = cellsOf(index);
        if (keeps)
            m_kept[index] = split;
        const std::int64_t end = std::min(first + count, piece.firstRow + piece.rows);
        for (std::int64_t row = std::max(first, piece.firstRow); row < end; ++row) {
            const std::size_t at = split->rowStarts[row - piece.firstRow] + column.cell;
            const Cell cell =
                at < split->rowStarts[row - piece.firstRow + 1] ? split->cells[at] : Cell();
            if (isFloat)
                floats.numbers[row - first] = readCell(cell.raw).value(column.mark);
            else
                texts[row - first] = cell.text();
        }
    }
    if (isFloat)
        return floats;
    return column.isText ? Annotation::fromTexts(texts) : integersOf(texts);
}

} // namespace lloydscope::csv
