#include "core/io/csv/Rows.h"

#include <charconv>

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

Rows::Rows(Survey survey, const Monitor& monitor)
    : m_survey(std::move(survey)), m_monitor(monitor) {
    std::ranges::copy_if(m_survey.columns, std::back_inserter(m_features),
                         [](const Column& column) { return column.role == Column::Role::Feature; });
    describe().rows = m_survey.rows;
    describe().columns = m_survey.features;
}

std::span<const Piece> Rows::piecesOf(std::int64_t first, std::int64_t count) const {
    if (first < 0 || count < 0 || count > info().rows - first)
        m_survey.file.refuse("there are no such rows.");
    m_survey.file.requireUnchanged();
    const std::vector<Piece>& all = m_survey.pieces;
    const auto begin = std::ranges::upper_bound(all, first, {}, &Piece::firstRow) - 1;
    return {begin, std::ranges::lower_bound(begin, all.end(), first + count, {}, &Piece::firstRow)};
}

void Rows::forEachRow(const Piece& piece, std::string_view text, std::int64_t end,
                      const std::function<void(std::int64_t, const Record&)>& use) const {
    Splitter splitter(text, m_survey.dialect.separator, piece.firstLine, m_survey.dialect.width);
    Record record;
    for (std::int64_t row = piece.firstRow; row < std::min(end, piece.firstRow + piece.rows);) {
        if (!splitter.next(record))
            m_survey.file.refuse("it has lost rows since it was opened. Open it again.");
        if (m_survey.dialect.isRow(record))
            use(row++, record);
    }
}

template <typename T>
void Rows::fill(std::int64_t first, std::int64_t count, T* values) {
    const auto fillRow = [&](std::int64_t row, const Record& record) {
        if (row >= first && m_survey.matrix) {
            CellVector vector = readVector(record.at(*m_survey.matrix).raw);
            vector.values.resize(info().columns, Reading().withPoint);
            std::ranges::copy(vector.values, values + (row - first) * info().columns);
        } else if (row >= first) {
            for (T* value = values + (row - first) * info().columns;
                 const Column& column : m_features)
                *value++ = T(readCell(record.at(column.cell).raw).value(column.mark));
        }
    };
    const std::span<const Piece> pieces = piecesOf(first, count);
    inParallel(pieces.size(), m_monitor, [&](std::size_t index) {
        const Piece& piece = pieces[index];
        forEachRow(piece, m_survey.file.text(piece.begin, piece.end), first + count, fillRow);
    });
}

void Rows::read(std::int64_t first, std::int64_t count, double* values) {
    fill(first, count, values);
}

void Rows::read(std::int64_t first, std::int64_t count, float* values) {
    fill(first, count, values);
}

const Record& Rows::recordOf(std::int64_t row) {
    const Piece& piece = std::ranges::upper_bound(m_survey.pieces, row, {}, &Piece::firstRow)[-1];
    if (!m_kept.contains(&piece)) {
        m_monitor.throwIfCancelled();
        // Those that are kept lie together.
        std::erase_if(m_kept, [&](const auto& kept) {
            return std::abs(kept.first->begin - piece.begin) > mostKeptBytes;
        });
        auto split = std::make_unique<SplitPiece>(m_survey.file.text(piece.begin, piece.end));
        forEachRow(piece, split->text, info().rows,
                   [&](std::int64_t, const Record& record) { split->rows.push_back(record); });
        m_kept[&piece] = std::move(split);
    }
    return m_kept[&piece]->rows[row - piece.firstRow];
}

Annotation Rows::readColumn(int column, std::int64_t first, std::int64_t count) {
    return m_survey.matrix ? RowSource::readColumn(column, first, count)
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
