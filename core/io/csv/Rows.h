#pragma once

#include "core/data/RowSource.h"
#include "core/io/csv/Columns.h"

#include <map>

namespace lloydscope::csv {

/// The features of a surveyed file, as a block of columns for a Table.
class Rows final : public RowSource {
public:
    /// `monitor` must outlive it.
    Rows(TextFile file, Dialect dialect, std::vector<Piece> pieces, const Columns& columns,
         const Monitor& monitor);

    bool isExactInFloat() const override { return false; }
    void read(std::int64_t first, std::int64_t count, double* values) override;
    void read(std::int64_t first, std::int64_t count, float* values) override;
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override;
    /// Any of the file's columns.
    Annotation readCells(const Column& column, std::int64_t first, std::int64_t count);

private:
    /// A piece's text, and its rows' cells.
    struct Cells {
        std::string text;
        std::vector<Cell> cells;
        std::vector<std::size_t> rowStarts; ///< One per row and one more.
    };

    /// The pieces that hold these rows, as a range of indices.
    std::pair<std::size_t, std::size_t> piecesOf(std::int64_t first, std::int64_t count) const;
    /// Calls `use(row, record)` for the piece's rows before `end`.
    template <typename Use>
    void forEachRow(const Piece& piece, std::string_view text, std::int64_t end,
                    const Use& use) const;
    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values);
    std::shared_ptr<const Cells> cellsOf(std::size_t piece);

    TextFile m_file;
    Dialect m_dialect;
    std::vector<Piece> m_pieces;
    std::vector<Column> m_features;
    const Monitor& m_monitor;
    /// Pieces of the range that was last read by column, since its other columns tend to follow.
    std::map<std::size_t, std::shared_ptr<const Cells>> m_kept;
};

} // namespace lloydscope::csv
